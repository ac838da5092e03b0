#include "runtime/engine/listener.h"

#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/engine/pressure.h"
#include "runtime/engine/room.h"
#include "runtime/engine/route.h"
#include "runtime/engine/settlement.h"
#include "runtime/engine/splitting.h"
#include "runtime/engine/suspects.h"
#include "runtime/schema/payload.h"
#include "runtime/schema/service.h"

#include <inttypes.h>

/* One listener's work in one turn. */
typedef struct {
    hop_listener *listener;
    hop_turn *turn;
    hop_room room;
    uint64_t delivered_count;
} shift;

void hop_listener_release_scheduled(hop_listener *listener, hop_turn *turn, size_t step_limit) {
    for (size_t step = 0; step < step_limit && !hop_turn_is_full(turn); step++) {
        if (hop_queue_next_scheduled(listener->queue) > turn->now.tick)
            return;
        uint64_t due_tick = 0;
        hop_message *message =
            hop_queue_pop_scheduled(listener->queue, turn->transaction, turn->now.tick, &due_tick);
        if (message == NULL)
            return;
        hop_message_arrive(message, turn->now.wall_ms);
        hop_queue_append(listener->queue, turn->transaction, message);
    }
}

static bool is_export(const hop_listener *listener) {
    return listener->destination->kind == HOP_DESTINATION_EXPORT;
}

static bool has_room(hop_room room) {
    return room.count > 0 && room.bytes > 0;
}

/* What is only moved needs no room at the consumer. */
static uint64_t next_untried(const hop_listener *listener, hop_room room) {
    bool is_moved = is_export(listener) && !hop_route_may_bypass(listener->target);
    return is_moved || has_room(room) ? hop_queue_next_untried(listener->queue) : HOP_NEVER;
}

static uint64_t next_retry(const hop_listener *listener, hop_room room) {
    return is_export(listener) || has_room(room) ? hop_queue_next_retry(listener->queue)
                                                 : HOP_NEVER;
}

static hop_delivery *describe(const shift *work, const hop_message *message, hop_bytes payload) {
    hop_delivery *delivery = hop_arena_take(work->turn->arena, sizeof *delivery);
    *delivery = (hop_delivery){
        .destination = (uint32_t)work->listener->index,
        .id_run = message->id_run,
        .id_number = message->id_number,
        .attempt = message->attempts - message->earlier_attempts + 1,
        .sent_at_ms = message->sent_at_ms,
        .redelivered = message->attempts > 0 || message->interrupted,
        .operation = message->operation,
        .payload = payload,
    };
    return delivery;
}

static void deliver(shift *work, hop_slot slot, hop_message *message, hop_bytes payload) {
    hop_suspect_note_delivery(work->turn, work->listener->queue, slot, message);
    hop_departure departure = {
        .dispatch = {.destination = work->listener->index,
                     .slot = slot,
                     .id_number = message->id_number,
                     .payload_is_apart = message->payload_is_apart,
                     .resubmitted = message->resubmitted},
        .delivery = describe(work, message, payload),
    };
    hop_turn *turn = work->turn;
    HOP_PUSH(turn->arena, turn->departures, turn->departure_count, departure);
    work->delivered_count++;
    work->room.count--;
    work->room.bytes -= hop_min(work->room.bytes, payload.size);
}

static void move_to_target(const shift *work, hop_slot slot, hop_message *message,
                           hop_route route) {
    hop_turn *turn = work->turn;
    const hop_listener *from = work->listener;
    const hop_listener *to = hop_internal_listener(turn->engine, from->destination->component);
    hop_queue_remove(from->queue, turn->transaction, slot);
    hop_message_arrive(message, turn->now.wall_ms);
    hop_queue_append(to->queue, turn->transaction, message);

    hop_log_line line = {
        .level = HOP_LEVEL_INFO, .event = "reroute", .destination = from->destination->name};
    if (route == HOP_ROUTE_REROUTE)
        hop_turn_note(turn, line, message, "rerouted to %s", to->destination->name);
    else
        hop_queue_amend(from->queue)->completed++;
}

/* Returns false, having failed the message, if no handler of the target could take it. */
static bool admit(const shift *work, hop_slot slot, hop_message *message, hop_bytes payload) {
    hop_error error;
    const hop_operation_type *operation =
        hop_service_select(work->listener->target->service, message->operation, &error);
    if (operation != NULL && hop_payload_check(hop_type_layout(operation->input), payload, &error))
        return true;

    Twohop__Worker__Failure failure = TWOHOP__WORKER__FAILURE__INIT;
    failure.reason = operation == NULL ? TWOHOP__REASON__SELECTOR : TWOHOP__REASON__DECODE;
    failure.error = hop_field_of_bytes(hop_bytes_of_text(error.text));
    hop_settle_failure(work->turn, work->listener, slot, message, &failure);
    return false;
}

static void route_from_export(shift *work, hop_slot slot, hop_message *message, hop_bytes payload) {
    if (!admit(work, slot, message, payload))
        return;

    hop_route route = hop_route_from_export(work->listener->target, message);
    if (route == HOP_ROUTE_BYPASS)
        deliver(work, slot, message, payload);
    else
        move_to_target(work, slot, message, route);
}

static void route_message(shift *work, hop_slot slot, hop_message *message) {
    hop_turn *turn = work->turn;
    const hop_listener *listener = work->listener;
    hop_bytes payload = hop_message_payload(turn->transaction, message);
    const char *damage = hop_message_damage(message, payload, turn->arena);
    hop_suspect_review(turn->engine, listener->queue, slot, message);

    if (damage != NULL)
        hop_settle_for_good(turn, listener, slot, message, TWOHOP__REASON__DECODE, damage);
    else if (is_export(listener))
        route_from_export(work, slot, message, payload);
    else if (message->unclean_stops >= HOP_STOPS_TO_FAIL)
        hop_settle_for_good(turn, listener, slot, message, TWOHOP__REASON__CRASH,
                            "the engine was killed three times while this message ran alone. Its "
                            "handler may use up the machine's memory");
    else if (message->unclean_stops >= HOP_STOPS_TO_RUN_ALONE)
        turn->suspect = (hop_suspect){HOP_SUSPECT_HELD, listener->index, slot};
    else
        deliver(work, slot, message, payload);
}

static bool holds_suspect(const hop_listener *listener, const hop_engine *engine) {
    return engine->suspect.destination == listener->index && hop_suspect_may_leave(engine);
}

static void deliver_suspect(shift *work) {
    hop_turn *turn = work->turn;
    const hop_queue *queue = work->listener->queue;
    hop_message *message = hop_queue_read(queue, turn->transaction, turn->suspect.slot);
    if (message == NULL)
        return;

    hop_suspect_review(turn->engine, queue, turn->suspect.slot, message);
    hop_log_line line = {.level = HOP_LEVEL_WARNING,
                         .event = "suspect",
                         .destination = work->listener->destination->name};
    hop_turn_note(turn, line, message,
                  "runs alone, as it may have been running at %" PRIu64 " unclean stops in a row",
                  message->unclean_stops);
    deliver(work, turn->suspect.slot, message, hop_message_payload(turn->transaction, message));
    turn->suspect.state = HOP_SUSPECT_RUNNING;
}

/* Returns false if nothing is due. Retries and untried messages take turns to go first, so that
 * neither starves the other, even with room for one at a time. */
static bool take_one(shift *work) {
    hop_listener *listener = work->listener;
    hop_turn *turn = work->turn;
    bool has_retry = next_retry(listener, work->room) <= turn->now.tick;
    bool has_untried = next_untried(listener, work->room) <= turn->now.tick &&
                       hop_room_allows_untried(turn->engine, listener, work->delivered_count);
    if (!has_retry && !has_untried)
        return false;

    listener->took_retry = has_retry && !(has_untried && listener->took_retry);
    hop_slot slot = {0};
    hop_message *message =
        listener->took_retry
            ? hop_queue_take_retry(listener->queue, turn->transaction, turn->now.tick, &slot)
            : hop_queue_take_untried(listener->queue, turn->transaction, &slot);
    if (message != NULL)
        route_message(work, slot, message);
    return true;
}

static hop_room room_for(const hop_listener *listener, const hop_engine *engine) {
    return engine->consumer.operations->room(engine->consumer.self, listener->index);
}

static const char *describe_missing(const hop_listener *listener, hop_arena *arena) {
    uint64_t count = hop_queue_missing_count(listener->queue);
    if (count == 0)
        return NULL;
    return hop_arena_printf(arena,
                            "the store is damaged: %" PRIu64
                            " message%s of %s cannot be found. Run \"twohop verify\"",
                            count, hop_plural(count), listener->destination->name);
}

static void remark_on_missing(hop_listener *listener, hop_turn *turn) {
    const char *text = listener->misses_messages ? NULL : describe_missing(listener, turn->arena);
    if (text != NULL)
        hop_transaction_remark(turn->transaction, text);
    listener->misses_messages |= text != NULL;
}

void hop_listener_take(hop_listener *listener, hop_turn *turn, size_t step_limit) {
    shift work = {.listener = listener, .turn = turn, .room = room_for(listener, turn->engine)};
    if (holds_suspect(listener, turn->engine))
        deliver_suspect(&work);

    step_limit = hop_min(step_limit, hop_pressure_allowance(turn->engine, listener));
    for (size_t step = 0; step < step_limit; step++) {
        /* Even a full turn takes one message, or a flood of input could hold up delivery for ever.
         */
        if (hop_suspect_stops_others(turn->engine, turn->suspect) || !take_one(&work) ||
            hop_turn_is_full(turn))
            break;
    }
    remark_on_missing(listener, turn);
}

uint64_t hop_listener_next_tick(const hop_listener *listener, const hop_engine *engine) {
    if (holds_suspect(listener, engine))
        return 0;
    if (hop_suspect_stops_others(engine, engine->suspect) ||
        hop_pressure_allowance(engine, listener) == 0)
        return hop_queue_next_scheduled(listener->queue);

    hop_room room = room_for(listener, engine);
    uint64_t next_take = next_retry(listener, room);
    if (hop_room_allows_untried(engine, listener, 0))
        next_take = hop_min(next_take, next_untried(listener, room));
    return hop_min(next_take, hop_queue_next_scheduled(listener->queue));
}

const char *hop_listener_obstacle(const hop_listener *listener, const hop_engine *engine,
                                  hop_arena *arena) {
    const char *obstacle = hop_trouble_obstacle(engine);
    if (obstacle == NULL)
        obstacle = describe_missing(listener, arena);
    if (obstacle == NULL)
        obstacle = hop_pressure_obstacle(engine, listener, arena);
    if (obstacle == NULL && engine->consumer.operations != NULL)
        obstacle = engine->consumer.operations->obstacle(engine->consumer.self, listener->index);
    if (obstacle == NULL && is_export(listener))
        obstacle = hop_room_obstacle(engine, arena);
    return obstacle;
}
