#include "runtime/engine/hold.h"

#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"
#include "runtime/destinations/retry.h"
#include "runtime/engine/backup.h"

#define SHORTEST_PROBE_WAIT_MS 10
#define PROBES_OF_THE_ENDS_ONLY 8

uint64_t hop_hold_end_tick(const hop_listener *listener) {
    return hop_queue_record_of(listener->queue)->held_tick + listener->destination->max_hold_ms;
}

bool hop_is_held(const hop_listener *listener, uint64_t tick) {
    return hop_queue_record_of(listener->queue)->held_tick != 0 &&
           tick < hop_hold_end_tick(listener);
}

const char *hop_hold_cause(const hop_listener *listener) {
    return *listener->hold_cause != '\0' ? listener->hold_cause : "no probe has succeeded yet";
}

/* Returns the wait. */
static uint64_t delay_probe(hop_turn *turn, const hop_listener *listener, uint64_t least_ms) {
    hop_queue_record *record = hop_queue_amend(listener->queue);
    uint64_t wait_ms = hop_retry_wait_ms(listener->destination->retry, record->probe_count + 1,
                                         hop_random_fraction(&turn->engine->random));
    wait_ms = hop_max(wait_ms, hop_max(least_ms, SHORTEST_PROBE_WAIT_MS));
    record->probe_tick = hop_max(record->probe_tick, turn->now.tick + wait_ms);
    return record->probe_tick - turn->now.tick;
}

static bool may_be_outage(const hop_listener *listener, const Twohop__Worker__Failure *failure) {
    bool is_curable = failure->reason == TWOHOP__REASON__EXCEPTION ||
                      failure->reason == TWOHOP__REASON__CRASH ||
                      failure->reason == TWOHOP__REASON__TIMEOUT;
    return failure->is_unavailable ||
           (is_curable && listener->destination->hold_after != UINT64_MAX);
}

/* Returns whether another message has succeeded since this one last failed. */
static bool count_failure(hop_queue_record *record, hop_message *message) {
    uint64_t earlier_epoch = message->failed_in_epoch;
    message->failed_in_epoch = record->epoch + 1;
    record->failing_count += earlier_epoch != message->failed_in_epoch;
    return earlier_epoch != 0 && earlier_epoch != message->failed_in_epoch;
}

bool hop_hold_absorbs(hop_turn *turn, hop_listener *listener, hop_message *message,
                      const Twohop__Worker__Failure *failure) {
    if (!may_be_outage(listener, failure))
        return false;
    hop_queue_record *record = hop_queue_amend(listener->queue);
    if (count_failure(record, message) ||
        (!failure->is_unavailable && record->failing_count < listener->destination->hold_after))
        return false;
    if (record->held_tick == 0) {
        record->held_tick = turn->now.tick;
        listener->must_recall = true;
    }
    if (!hop_is_held(listener, turn->now.tick))
        return false;

    const char *cause = hop_text_repair(turn->arena, hop_bytes_of_field(failure->error));
    snprintf(listener->hold_cause, sizeof listener->hold_cause, "%s", cause);
    uint64_t wait_ms = delay_probe(turn, listener, failure->retry_after_ms);
    hop_log_line line = {
        .level = HOP_LEVEL_WARNING, .event = "hold", .destination = listener->destination->name};
    hop_turn_note(turn, line, message, "held, at no attempt's cost (probe in %s): %s",
                  hop_format_duration(wait_ms).text, cause);
    return true;
}

static void lift(hop_turn *turn, const hop_listener *listener, const char *text) {
    hop_queue_record *record = hop_queue_amend(listener->queue);
    record->held_tick = 0;
    record->probe_count = 0;
    record->probe_tick = 0;
    hop_log_line line = {.level = HOP_LEVEL_INFO,
                         .event = "release",
                         .text = text,
                         .destination = listener->destination->name};
    HOP_PUSH(turn->arena, turn->notes, turn->note_count, line);
}

void hop_hold_note_success(hop_turn *turn, const hop_listener *listener) {
    if (hop_queue_record_of(listener->queue)->failing_count == 0)
        return;
    hop_queue_record *record = hop_queue_amend(listener->queue);
    record->epoch++;
    record->failing_count = 0;
    if (record->held_tick != 0)
        lift(turn, listener, "the hold is lifted, as a message has succeeded");
}

void hop_hold_review(hop_turn *turn, const hop_listener *listener) {
    const hop_queue_record *record = hop_queue_record_of(listener->queue);
    if (record->held_tick != 0 && record->depth == 0 &&
        !hop_backup_stands_in(listener, turn->now.tick))
        lift(turn, listener, "the hold is lifted, as no message is left");
}

uint64_t hop_hold_probe_position(hop_turn *turn, const hop_listener *listener) {
    uint64_t count = hop_queue_record_of(listener->queue)->probe_count;
    if (count >= PROBES_OF_THE_ENDS_ONLY && count % 3 == 2)
        return hop_queue_inner_position(listener->queue, turn->transaction,
                                        hop_random_fraction(&turn->engine->random));
    return count % 2 == 0 ? hop_queue_first_position(listener->queue, turn->transaction)
                          : hop_queue_last_position(listener->queue, turn->transaction);
}

void hop_hold_note_probe(hop_turn *turn, const hop_listener *listener) {
    hop_queue_amend(listener->queue)->probe_count++;
    delay_probe(turn, listener, 0);
}
