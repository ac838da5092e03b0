#include "runtime/engine/delays.h"

#include "runtime/base/bounds.h"
#include "runtime/engine/agenda.h"
#include "runtime/engine/hold.h"
#include "runtime/engine/pressure.h"

static void release_until(const hop_listener *listener, hop_turn *turn, uint64_t tick,
                          size_t step_limit) {
    for (size_t step = 0; step < step_limit && !hop_turn_is_full(turn); step++) {
        if (hop_queue_next_scheduled(listener->queue) > tick || turn->engine->is_draining)
            return;
        uint64_t due_tick = 0;
        hop_message *message =
            hop_queue_pop_scheduled(listener->queue, turn->transaction, tick, &due_tick);
        if (message == NULL)
            return;
        hop_message_arrive(message, turn->now.wall_ms);
        hop_queue_append(listener->queue, turn->transaction, message);
    }
}

static uint64_t tick_of(const hop_turn *turn, int64_t wall_ms) {
    int64_t age_ms = turn->now.wall_ms - wall_ms;
    return turn->now.tick - hop_min(turn->now.tick, age_ms < 0 ? 0 : (uint64_t)age_ms);
}

static bool is_pipeline(const hop_listener *listener) {
    return listener->destination->kind == HOP_DESTINATION_PIPELINE;
}

/* What awaits a retry may never come, and nor may what is in order behind that. */
static bool has_messages_on_their_way(const hop_listener *feeder) {
    const hop_queue_record *record = hop_queue_record_of(feeder->queue);
    bool is_serial = feeder->destination->keeps_order || is_pipeline(feeder);
    return record->depth >
               record->scheduled + record->retrying + hop_queue_missing_count(feeder->queue) &&
           !(is_serial && record->retrying > 0);
}

static bool is_stopped(const hop_listener *feeder, const hop_engine *engine) {
    const hop_consumer *consumer = &engine->consumer;
    return hop_is_halted(feeder) || hop_pressure_allowance(engine, feeder) == 0 ||
           (is_pipeline(feeder) &&
            (hop_is_held(feeder, hop_engine_tick(engine)) ||
             consumer->operations->obstacle(consumer->self, feeder->index) != NULL));
}

/* One that is stopped for reasons of its own would hold up the timers of every key. */
static bool is_awaited(const hop_listener *feeder, const hop_listener *target,
                       const hop_engine *engine) {
    return feeder->destination->final_target == target->index &&
           has_messages_on_their_way(feeder) &&
           (hop_is_halted(target) || !is_stopped(feeder, engine));
}

/* The first feeder after `previous` that `target` waits for, or NULL. */
static const hop_listener *next_awaited(const hop_listener *target, const hop_listener *previous,
                                        const hop_engine *engine) {
    if (target->destination->ordering == NULL)
        return NULL;
    for (size_t index = previous->index + 1; index < engine->assembly->destination_count; index++)
        if (is_awaited(&engine->listeners[index], target, engine))
            return &engine->listeners[index];
    return NULL;
}

/* Releases what is due by `tick`, and before all that is still on its way. */
static void release_in_turn(const hop_listener *listener, hop_turn *turn, uint64_t tick,
                            size_t step_limit) {
    if (hop_queue_next_scheduled(listener->queue) > tick)
        return;
    const hop_listener *feeder = listener;
    while ((feeder = next_awaited(listener, feeder, turn->engine)) != NULL) {
        const hop_message *oldest = hop_queue_oldest(feeder->queue, turn->transaction);
        if (oldest != NULL)
            tick = hop_min(tick, tick_of(turn, is_pipeline(feeder) ? oldest->sent_at_ms
                                                                   : oldest->arrived_at_ms));
    }
    release_until(listener, turn, tick, step_limit);
}

void hop_delays_release(const hop_listener *listener, hop_turn *turn, size_t step_limit) {
    release_in_turn(listener, turn, turn->now.tick, step_limit);
}

void hop_delays_release_before(const hop_listener *target, hop_turn *turn,
                               const hop_message *message) {
    release_in_turn(target, turn, tick_of(turn, message->arrived_at_ms), HOP_MOST_STEPS);
}

uint64_t hop_delays_next_tick(const hop_listener *listener, const hop_engine *engine) {
    uint64_t tick = hop_queue_next_scheduled(listener->queue);
    return tick == HOP_NEVER || next_awaited(listener, listener, engine) == NULL ? tick : HOP_NEVER;
}
