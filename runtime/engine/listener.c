#include "runtime/engine/listener.h"

#include "runtime/base/bounds.h"
#include "runtime/engine/backup.h"
#include "runtime/engine/broker/taking.h"
#include "runtime/engine/client_listeners.h"
#include "runtime/engine/delays.h"
#include "runtime/engine/expiry.h"
#include "runtime/engine/forwarder.h"
#include "runtime/engine/hold.h"
#include "runtime/engine/line_flow.h"
#include "runtime/engine/obstacles.h"
#include "runtime/engine/pace.h"
#include "runtime/engine/pressure.h"
#include "runtime/engine/questions.h"
#include "runtime/engine/room.h"
#include "runtime/engine/route.h"
#include "runtime/engine/shift.h"
#include "runtime/engine/sorting.h"
#include "runtime/engine/suspects.h"
#include "runtime/engine/undeliverable.h"

void hop_listener_free(hop_listener *listener) {
    hop_forwarder_free(listener->forwarder);
    hop_consumers_free(&listener->consumers);
    hop_client_place_free(listener->place);
}

void hop_listener_tend(hop_listener *listener, hop_turn *turn, size_t step_limit) {
    if (listener->place != NULL && !turn->engine->is_draining)
        hop_client_listener_tend(listener, turn, step_limit);
    if (hop_has_ended(listener))
        return;
    hop_delays_release(listener, turn, step_limit);
    hop_expiry_sweep(listener, turn, step_limit);
    hop_lines_clear_on(turn, listener->queue);
    if (listener->inlet != NULL)
        hop_inlet_tend(listener->inlet, turn, step_limit);
}

static bool has_room(hop_room room) {
    return room.count > 0 && room.bytes > 0;
}

/* Whether its messages are passed on to other queues. */
static bool is_relay(const hop_listener *listener) {
    return hop_is_feeder(listener) || hop_is_topic(listener);
}

static bool may_bypass(const hop_listener *listener, const hop_engine *engine, uint64_t tick) {
    const hop_listener *target = hop_target_listener(engine, listener);
    return hop_is_export(listener) &&
           hop_route_may_bypass(engine->assembly, listener->destination) &&
           !hop_is_held(target, tick) && !hop_is_halted(target);
}

/* Whether the next message that has not been tried comes from the front of a line. */
static bool takes_from_lines(const hop_listener *listener) {
    return listener->destination->ordering != NULL || hop_queue_next_ready(listener->queue) == 0;
}

/* What is only moved needs no room at the consumer. */
static uint64_t next_untried(const hop_listener *listener, hop_room room, bool bypasses) {
    bool is_moved = is_relay(listener) && !bypasses;
    if (!is_moved && !has_room(room))
        return HOP_NEVER;
    return takes_from_lines(listener) ? hop_queue_next_ready(listener->queue)
                                      : hop_queue_next_untried(listener->queue);
}

static hop_message *take_untried(const hop_listener *listener, hop_turn *turn, hop_slot *slot) {
    return takes_from_lines(listener)
               ? hop_queue_take_ready(listener->queue, turn->transaction, slot)
               : hop_queue_take_untried(listener->queue, turn->transaction, slot);
}

static uint64_t next_retry(const hop_listener *listener, hop_room room) {
    return is_relay(listener) || has_room(room) ? hop_queue_next_retry(listener->queue) : HOP_NEVER;
}

/* What a session gives back, or a topic has had no room for, is due a tick later. It is not to be
 * overtaken meanwhile. */
static bool lets_retries_go_first(const hop_listener *listener, uint64_t tick) {
    return (listener->destination->is_for_clients || hop_is_topic(listener)) &&
           hop_queue_next_retry(listener->queue) <= tick + 1;
}

static bool holds_suspect(const hop_listener *listener, const hop_engine *engine) {
    return engine->suspect.destination == listener->index && hop_suspect_may_leave(engine);
}

/* Returns false if nothing is due. Retries and untried messages take turns to go first, so that
 * neither starves the other, even with room for one at a time. */
static bool take_one(hop_shift *work) {
    hop_listener *listener = work->listener;
    hop_turn *turn = work->turn;
    bool has_retry = next_retry(listener, work->room) <= turn->now.tick;
    bool has_untried = next_untried(listener, work->room, work->may_bypass) <= turn->now.tick &&
                       !lets_retries_go_first(listener, turn->now.tick) &&
                       hop_room_allows_untried(turn->engine, listener, work->delivered_count);
    if (!has_retry && !has_untried)
        return false;

    listener->took_retry = has_retry && !(has_untried && listener->took_retry);
    hop_slot slot = {0};
    hop_message *message =
        listener->took_retry
            ? hop_queue_take_retry(listener->queue, turn->transaction, turn->now.tick, &slot)
            : take_untried(listener, turn, &slot);
    if (message != NULL)
        hop_shift_route(work, slot, message);
    return true;
}

static bool is_unsorted(const hop_shift *work, uint64_t position) {
    if (!hop_has_unsorted(work->listener))
        return false;
    const hop_message *message =
        hop_queue_at(work->listener->queue, work->turn->transaction, position);
    return message != NULL && message->retry_tick == 0;
}

/* Returns when it is worth asking again. */
static uint64_t take_out_of_turn(hop_shift *work, uint64_t position) {
    if (is_unsorted(work, position))
        return 0;
    hop_slot slot = {0};
    uint64_t due_tick = 0;
    hop_message *message = hop_queue_take_at(work->listener->queue, work->turn->transaction,
                                             position, work->turn->now.tick, &slot, &due_tick);
    if (message != NULL)
        hop_shift_route(work, slot, message);
    return due_tick;
}

static uint64_t allowed_tick(const hop_listener *listener) {
    return hop_max(hop_pace_due_tick(listener), listener->publishing_tick);
}

static bool may_take(const hop_shift *work) {
    const hop_turn *turn = work->turn;
    return allowed_tick(work->listener) <= turn->now.tick &&
           !hop_suspect_stops_others(turn->engine, turn->suspect) &&
           hop_undeliverable_blocker(turn->engine, work->listener) == NULL;
}

static bool may_take_head(const hop_listener *listener, hop_room room) {
    const hop_queue_record *record = hop_queue_record_of(listener->queue);
    return listener->in_flight == 0 && record->depth > record->scheduled &&
           (is_relay(listener) || has_room(room));
}

/* To keep order, only the first message is ever tried, and none while another is out. */
static void take_head(hop_shift *work, size_t step_limit) {
    hop_listener *listener = work->listener;
    hop_turn *turn = work->turn;
    for (size_t step = 0; step < step_limit && work->delivered_count == 0; step++) {
        if (!may_take(work) || !may_take_head(listener, work->room))
            return;
        listener->head_tick =
            take_out_of_turn(work, hop_queue_first_position(listener->queue, turn->transaction));
        if (listener->head_tick > turn->now.tick || hop_turn_is_full(turn))
            return;
    }
}

/* Even a full turn takes one message, or a flood of input could hold up delivery for ever. */
static void take_in_order(hop_shift *work, size_t step_limit, uint64_t delivery_limit) {
    for (size_t step = 0; step < step_limit && work->delivered_count < delivery_limit; step++)
        if (!may_take(work) || !take_one(work) || hop_turn_is_full(work->turn))
            return;
}

/* Returns when it is worth asking again. Nothing passes the front of its line, so that is awaited
 * in its place. */
static uint64_t take_for(hop_shift *work, const hop_inquiry *inquiry, uint64_t position) {
    uint64_t due_tick = take_out_of_turn(work, position);
    if (!hop_tick_is_lined(due_tick))
        return due_tick;
    hop_line line =
        hop_line_open_by_id(work->listener->queue, work->turn->transaction, inquiry->line);
    return line.record->has_front ? take_out_of_turn(work, line.record->front) : HOP_NEVER;
}

/* A request that a handler waits for passes the others and needs no room, since all that is ahead
 * of it may be waiting for that handler's worker. */
static void take_awaited(hop_shift *work) {
    hop_listener *listener = work->listener;
    for (const hop_inquiry *inquiry = work->turn->engine->inquiries; inquiry != NULL;
         inquiry = inquiry->next) {
        uint64_t position = 0;
        if (!hop_backup_locate(work->turn, listener, inquiry, &position))
            continue;
        work->awaited_level = inquiry->level;
        uint64_t due_tick = hop_pace_due_tick(listener);
        if (due_tick <= work->turn->now.tick)
            due_tick = take_for(work, inquiry, position);
        listener->awaited_tick = hop_min(listener->awaited_tick, due_tick);
    }
    work->awaited_level = 0;
}

static bool may_take_resumed(const hop_listener *listener, hop_room room) {
    return hop_queue_record_of(listener->queue)->resumed > 0 && !hop_is_closed(listener) &&
           has_room(room);
}

/* What an operator has resumed goes first, even during a pause or a hold. */
static void take_resumed(hop_shift *work, size_t step_limit) {
    hop_queue *queue = work->listener->queue;
    for (size_t step = 0; step < step_limit; step++) {
        uint64_t position = 0;
        if (!may_take_resumed(work->listener, work->room) || !may_take(work))
            return;
        if (hop_queue_find_waiting(queue, work->turn->transaction, HOP_RESUMED_TICK, &position))
            take_out_of_turn(work, position);
        else /* Damage has left the count wrong. */
            hop_queue_amend(queue)->resumed = 0;
        if (hop_turn_is_full(work->turn))
            return;
    }
}

static uint64_t next_probe(const hop_listener *listener) {
    return listener->in_flight > 0 ? HOP_NEVER : hop_queue_record_of(listener->queue)->probe_tick;
}

/* If the message whose turn it is cannot go, any other will do. */
static void probe(hop_shift *work, size_t step_limit) {
    if (next_probe(work->listener) > work->turn->now.tick || !may_take(work) ||
        !has_room(work->room))
        return;
    if (work->listener->destination->keeps_order) {
        take_head(work, step_limit);
    } else {
        take_out_of_turn(work, hop_hold_probe_position(work->turn, work->listener));
        take_in_order(work, step_limit, 1);
    }
    if (work->delivered_count > 0)
        hop_hold_note_probe(work->turn, work->listener);
}

static void take_while_held(hop_shift *work, size_t step_limit) {
    bool is_relieved = hop_backup_stands_in(work->listener, work->turn->now.tick);
    probe(work, step_limit);
    if (is_relieved)
        hop_backup_relieve(work, step_limit);
}

void hop_listener_take(hop_listener *listener, hop_turn *turn, size_t step_limit) {
    const hop_engine *engine = turn->engine;
    if (hop_has_ended(listener))
        return;
    hop_shift work = {.listener = listener,
                      .turn = turn,
                      .room = hop_shift_room(listener, engine),
                      .may_bypass = may_bypass(listener, engine, turn->now.tick)};
    hop_sort(listener, turn, step_limit);
    hop_hold_review(turn, listener);
    bool is_held = hop_is_held(listener, turn->now.tick);
    listener->awaited_tick = HOP_NEVER;
    listener->head_tick = 0;
    listener->awaits_exception_room = hop_undeliverable_blocker(engine, listener) != NULL;
    if (!is_held && !hop_is_halted(listener))
        take_awaited(&work);
    if (engine->is_draining)
        return;

    /* It has been taken already, and all else waits for it. */
    if (holds_suspect(listener, engine))
        hop_shift_deliver_suspect(&work);
    step_limit = hop_min(step_limit, hop_pressure_allowance(engine, listener));
    take_resumed(&work, step_limit);
    if (hop_is_halted(listener) ||
        (listener->inlet != NULL && hop_inlet_take(listener->inlet, &work, step_limit)))
        return;
    if (is_held)
        take_while_held(&work, step_limit);
    else if (listener->destination->keeps_order)
        take_head(&work, step_limit);
    else
        take_in_order(&work, step_limit, UINT64_MAX);
    hop_listener_remark_on_missing(listener, turn);
}

static uint64_t next_due(const hop_listener *listener, const hop_engine *engine, uint64_t tick) {
    hop_room room = hop_shift_room(listener, engine);
    if (listener->destination->keeps_order)
        return may_take_head(listener, room) ? listener->head_tick : HOP_NEVER;
    if (lets_retries_go_first(listener, tick) || !hop_room_allows_untried(engine, listener, 0))
        return next_retry(listener, room);
    return hop_min(next_retry(listener, room),
                   next_untried(listener, room, may_bypass(listener, engine, tick)));
}

static uint64_t next_take(const hop_listener *listener, const hop_engine *engine, uint64_t tick) {
    if (holds_suspect(listener, engine) || hop_has_unsorted(listener) ||
        hop_queue_record_of(listener->queue)->clearings > 0)
        return 0;
    if (hop_suspect_stops_others(engine, engine->suspect) ||
        hop_pressure_allowance(engine, listener) == 0 ||
        hop_undeliverable_blocker(engine, listener) != NULL)
        return HOP_NEVER;
    if (hop_queue_record_of(listener->queue)->resumed > 0 &&
        may_take_resumed(listener, hop_shift_room(listener, engine)))
        return allowed_tick(listener);
    if (hop_is_halted(listener))
        return HOP_NEVER;

    if (hop_backup_stands_in(listener, tick))
        return hop_backup_next_tick(listener);
    uint64_t due_tick = hop_max(next_due(listener, engine, tick), allowed_tick(listener));
    if (!hop_is_held(listener, tick))
        return due_tick;
    return hop_min(hop_max(due_tick, next_probe(listener)), hop_hold_end_tick(listener));
}

uint64_t hop_listener_next_tick(const hop_listener *listener, const hop_engine *engine,
                                uint64_t tick) {
    if (engine->is_draining)
        return listener->awaited_tick;
    uint64_t due_tick =
        listener->place == NULL ? HOP_NEVER : hop_client_listener_next_tick(listener);
    if (hop_has_ended(listener))
        return due_tick;
    due_tick =
        hop_min(due_tick, hop_min(next_take(listener, engine, tick), listener->awaited_tick));
    if (listener->inlet != NULL)
        due_tick = hop_min(due_tick, hop_inlet_next_tick(listener->inlet, tick));
    return hop_min(due_tick, hop_min(hop_delays_next_tick(listener, engine),
                                     hop_expiry_next_tick(listener, engine)));
}
