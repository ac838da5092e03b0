#include "runtime/engine/suspects.h"

#include "runtime/engine/forwarder.h"
#include "runtime/engine/questions.h"
#include "runtime/store/counter.h"

void hop_suspects_start(hop_turn *turn) {
    turn->engine->start_number = hop_counter_add(turn->transaction, HOP_COUNTER_STARTS, 1);
    turn->engine->last_clean_start =
        hop_counter_get(turn->transaction, HOP_COUNTER_LAST_CLEAN_START);
}

void hop_suspects_stop(hop_turn *turn) {
    hop_counter_set(turn->transaction, HOP_COUNTER_LAST_CLEAN_START, turn->engine->start_number);
}

void hop_suspect_review(const hop_engine *engine, const hop_queue *queue, hop_slot slot,
                        hop_message *message) {
    if (message->out_in_start > engine->last_clean_start)
        message->unclean_stops++;
    else if (message->out_in_start != 0)
        message->unclean_stops = 0;
    else if (message->unclean_stops == 0 && hop_queue_may_have_begun(queue, slot))
        message->unclean_stops = 1;
}

void hop_suspect_note_delivery(hop_turn *turn, const hop_queue *queue, hop_slot slot,
                               hop_message *message) {
    /* A tight store may have no room for the note, and must not be kept from draining. But for a
     * message that was recalled, nothing else would tell that it has begun. */
    bool is_flagged = message->attempts > 0 || message->interrupted;
    if ((slot.retry_tick == 0 || (turn->engine->is_tight && is_flagged)) &&
        message->unclean_stops == 0 && message->out_in_start == 0)
        return;
    message->out_in_start = turn->engine->start_number;
    hop_queue_rewrite(queue, turn->transaction, slot, message);
}

void hop_suspect_acquit(hop_message *message) {
    message->unclean_stops = 0;
    message->out_in_start = 0;
}

void hop_suspects_end_delivery(hop_turn *turn, const hop_dispatch *dispatch) {
    hop_suspect *suspect = &turn->suspect;
    if (suspect->state == HOP_SUSPECT_RUNNING && suspect->destination == dispatch->destination &&
        suspect->slot.position == dispatch->slot.position)
        suspect->state = HOP_SUSPECT_NONE;
}

/* Deliveries that wait for a component to open are not running, and may wait for long. */
static bool is_blocked(const hop_engine *engine, size_t destination) {
    return engine->consumer.operations->obstacle(engine->consumer.self, destination) != NULL;
}

/* Nor is what has been forwarded, or a handler that waits, perhaps for the suspect itself. */
static bool runs_handlers(const hop_engine *engine, const hop_listener *listener) {
    size_t resting_count =
        listener->waiting_count + listener->decided_count + hop_inquiries_from(engine, listener) +
        (listener->forwarder == NULL ? 0 : hop_forwarder_count(listener->forwarder));
    return hop_has_handlers(listener) && listener->in_flight > resting_count &&
           !is_blocked(engine, listener->index);
}

bool hop_suspect_stops_others(const hop_engine *engine, hop_suspect suspect) {
    return suspect.state == HOP_SUSPECT_HELD ||
           (suspect.state == HOP_SUSPECT_RUNNING && !is_blocked(engine, suspect.destination));
}

bool hop_suspect_may_leave(const hop_engine *engine) {
    if (engine->suspect.state != HOP_SUSPECT_HELD)
        return false;

    for (size_t index = 0; index < engine->listener_count; index++)
        if (runs_handlers(engine, &engine->listeners[index]))
            return false;
    return true;
}
