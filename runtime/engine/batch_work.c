#include "runtime/engine/batch_work.h"

#include "runtime/base/bounds.h"
#include "runtime/engine/pace.h"
#include "runtime/engine/remedy.h"
#include "runtime/engine/slice.h"
#include "runtime/recovery/event_search.h"

#include <inttypes.h>

#define AFTER_FAILED_COMMIT_MS 100
#define STEP_DIVISOR 8
/* About what a quick delivery takes that fails again. */
#define DELIVERY_COST_NS 40000

void hop_batch_end(hop_turn *turn, hop_batch *batch, Twohop__Remedy__Batch__Phase phase) {
    batch->phase = phase;
    batch->ended_ms = turn->now.wall_ms;
    hop_batch_save(turn->transaction, batch);
    hop_turn_note(turn, (hop_log_line){.level = HOP_LEVEL_INFO, .event = "batch"}, NULL,
                  "batch %" PRIu64 " is %s (%s): %" PRIu64 " done and %" PRIu64
                  " refused, of %" PRIu64,
                  batch->id, hop_batch_phase_name(phase), batch->description, batch->done,
                  batch->refused, batch->total);
}

static bool has_taken_all(const hop_batch *batch) {
    return batch->done + batch->refused >= batch->total;
}

static uint64_t due_tick_of(const hop_batch *batch) {
    return has_taken_all(batch) ? 0 : batch->permit_ns / HOP_NS_PER_MS;
}

static void count(hop_batch *batch, hop_event_scan *scan, hop_slice *slice) {
    while (!scan->has_ended && hop_slice_step(slice))
        batch->total += hop_event_scan_step(scan) != NULL;
    if (scan->has_ended)
        batch->phase = HOP_PHASE(RUNNING);
}

static void take(hop_turn *turn, hop_batch *batch, hop_event *event) {
    hop_remedy remedy = {.order = batch->order, .who = batch->who, .batch = batch->id};
    hop_error error;
    if (hop_remedy_apply(turn, &remedy, event, NULL, &error)) {
        batch->done++;
        batch->total = hop_max(batch->total, batch->done + batch->refused);
        if (batch->interval_ns != 0)
            batch->permit_ns =
                hop_pace_next_permit(batch->permit_ns, batch->interval_ns, turn->now.tick);
        return;
    }
    Twohop__Remedy__Refusal *refusal =
        hop_refusal_of(turn, hop_turn_id_of(turn, event->message), &error);
    hop_batch_refuse(batch, refusal, turn->arena);
    hop_turn_note(turn, (hop_log_line){.level = HOP_LEVEL_WARNING, .event = "batch"},
                  event->message, "left open by batch %" PRIu64 ": %s", batch->id, refusal->text);
}

/* A total from a stored counter only shows progress, since damage can make that too low. */
static bool is_finished(const hop_batch *batch, const hop_event_scan *scan) {
    return scan->has_ended || (batch->count != NULL && has_taken_all(batch));
}

static void run(hop_turn *turn, hop_batch *batch, hop_event_scan *scan, hop_slice *slice) {
    while (!is_finished(batch, scan) && due_tick_of(batch) <= turn->now.tick &&
           hop_slice_step(slice)) {
        hop_event *event = hop_event_scan_step(scan);
        if (event == NULL)
            continue;
        take(turn, batch, event);
        slice->later_ns += batch->order->action == HOP_ACTION(RESUBMIT) ? DELIVERY_COST_NS : 0;
    }
    if (is_finished(batch, scan))
        batch->phase = HOP_PHASE(DONE);
}

/* A new build may have taken away a field that the filter names. */
static void advance(hop_turn *turn, hop_batch *batch, hop_slice *slice) {
    bool is_counting = batch->phase == HOP_PHASE(COUNTING) && batch->count != NULL;
    hop_search *search = is_counting ? batch->count : batch->search;
    hop_event_scan scan;
    hop_error error;
    if (!hop_event_scan_begin(&scan, search, hop_turn_types(turn), turn->now.wall_ms, &error)) {
        hop_batch_refuse(batch, hop_refusal_of(turn, "", &error), turn->arena);
        batch->phase = HOP_PHASE(CANCELLED);
        return;
    }
    if (is_counting)
        count(batch, &scan, slice);
    else
        run(turn, batch, &scan, slice);
    *search = scan.search;
}

void hop_batch_advance(hop_turn *turn, hop_batch *batch) {
    size_t step_limit = turn->batches.step_limit;
    hop_slice slice = hop_slice_begin(turn, step_limit == 0 ? HOP_MOST_SLICE_STEPS : step_limit);
    if (!hop_batch_has_ended(batch))
        advance(turn, batch, &slice);
    if (hop_batch_has_ended(batch))
        hop_batch_end(turn, batch, batch->phase);
    else
        hop_batch_save(turn->transaction, batch);

    turn->batches =
        (hop_batch_plan){.due_tick = turn->now.tick + hop_slice_rest_ms(&slice),
                         .step_limit = hop_min(2 * slice.step_limit, HOP_MOST_SLICE_STEPS),
                         .last_id = batch->id};
    /* This stays if the turn does not commit, as on a full disk, where a smaller slice may. */
    turn->engine->batches =
        (hop_batch_plan){.due_tick = turn->now.tick + AFTER_FAILED_COMMIT_MS,
                         .step_limit = hop_max(slice.step_count / STEP_DIVISOR, 1),
                         .last_id = batch->id};
}

void hop_batches_work(hop_turn *turn) {
    if (turn->batches.due_tick > turn->now.tick)
        return;
    hop_batch *chosen = NULL;
    uint64_t last_id = turn->batches.last_id;
    turn->batches.due_tick = HOP_NEVER;
    for (hop_batch *batch = hop_batches_next(turn->transaction, false, 0); batch != NULL;
         batch = hop_batches_next(turn->transaction, false, batch->id + 1)) {
        turn->batches.due_tick = hop_min(turn->batches.due_tick, due_tick_of(batch));
        bool goes_first = chosen == NULL || (chosen->id <= last_id && batch->id > last_id);
        if (due_tick_of(batch) <= turn->now.tick && goes_first)
            chosen = batch;
    }
    if (chosen != NULL)
        hop_batch_advance(turn, chosen);
    else
        turn->engine->batches.due_tick = turn->now.tick + AFTER_FAILED_COMMIT_MS;
}
