#include "runtime/engine/shift.h"

#include "runtime/base/bounds.h"
#include "runtime/base/headers.h"
#include "runtime/engine/answers.h"
#include "runtime/engine/backup.h"
#include "runtime/engine/departure.h"
#include "runtime/engine/expiry.h"
#include "runtime/engine/forwarder.h"
#include "runtime/engine/gate.h"
#include "runtime/engine/handover.h"
#include "runtime/engine/monitoring.h"
#include "runtime/engine/pace.h"
#include "runtime/engine/publishing.h"
#include "runtime/engine/settlement.h"
#include "runtime/engine/suspects.h"
#include "runtime/engine/transactions/coordinator.h"
#include "runtime/schema/payload.h"
#include "runtime/schema/service.h"

#include <inttypes.h>

/* Sessions are asked anew after each message, since one may consume several destinations. */
hop_room hop_shift_room(const hop_listener *listener, const hop_engine *engine) {
    if (!hop_has_handlers(listener))
        return (hop_room){hop_consumers_have_room(&listener->consumers, engine->turn_number),
                          SIZE_MAX};
    hop_room room = engine->consumer.operations->room(engine->consumer.self, listener->index);
    if (listener->most_branches > 0)
        room.count = hop_min(room.count, hop_coordinator_room(engine->coordinator, listener));
    return listener->forwarder == NULL ? room : hop_forwarder_room(listener->forwarder, room);
}

void hop_shift_deliver(hop_shift *work, hop_slot slot, hop_message *message, hop_bytes payload) {
    hop_departure_add(work->turn, work->listener, slot, message, payload, work->awaited_level);
    hop_pace_count(work->listener, work->turn->now.tick);
    work->delivered_count++;
    work->room.count -= work->room.count > 0 && work->awaited_level == 0;
    work->room.bytes -= hop_min(work->room.bytes, payload.size);
}

/* Returns its operation; or NULL, having failed the message, if it is none of the target's service.
 */
static const hop_operation_type *admit(const hop_shift *work, hop_slot slot, hop_message *message,
                                       hop_bytes payload) {
    hop_error error;
    const hop_operation_type *operation = hop_service_admit(
        work->listener->target->service, message->operation, *message->reply_type != '\0', &error);
    if (operation != NULL && hop_payload_check(hop_type_layout(operation->input), payload, &error))
        return operation;

    Twohop__Worker__Failure failure = TWOHOP__WORKER__FAILURE__INIT;
    failure.reason = operation == NULL ? TWOHOP__REASON__SELECTOR : TWOHOP__REASON__DECODE;
    failure.error = hop_field_of_bytes(hop_bytes_of_text(error.text));
    hop_monitor_failure(work->turn, work->listener, message, &failure);
    work->listener->meter.failures[failure.reason]++;
    hop_settle_failure(work->turn, work->listener, slot, message, &failure);
    return NULL;
}

static void route_from_export(hop_shift *work, hop_slot slot, hop_message *message,
                              hop_bytes payload) {
    if (admit(work, slot, message, payload) == NULL)
        return;

    hop_route route = hop_route_from_export(work->may_bypass, message);
    if (route == HOP_ROUTE_BYPASS) {
        hop_shift_deliver(work, slot, message, payload);
        return;
    }
    hop_move_to_target(work->turn, work->listener, slot, message, route, 0);
    hop_pace_count(work->listener, work->turn->now.tick);
}

static void route_from_topic(hop_shift *work, hop_slot slot, hop_message *message,
                             hop_bytes payload) {
    const hop_operation_type *operation = admit(work, slot, message, payload);
    if (operation == NULL)
        return;
    hop_publish(work, slot, message, operation, payload);
    hop_pace_count(work->listener, work->turn->now.tick);
}

static void route_to_session(hop_shift *work, hop_slot slot, hop_message *message,
                             hop_bytes payload) {
    hop_listener *listener = work->listener;
    bool is_checked = !hop_component_takes_any_type(listener->target) &&
                      !hop_headers_are_of_guest(hop_bytes_of_field(message->headers));
    if (is_checked && admit(work, slot, message, payload) == NULL)
        return;
    hop_handover_add(work->turn, listener, slot, message, payload);
    hop_pace_count(listener, work->turn->now.tick);
    work->delivered_count++;
    work->room = hop_shift_room(listener, work->turn->engine);
}

static void route_to_handler(hop_shift *work, hop_slot slot, hop_message *message,
                             hop_bytes payload) {
    hop_turn *turn = work->turn;
    if (hop_request_is_abandoned(turn, message))
        hop_settle_abandoned(turn, work->listener, slot, message);
    else if (message->unclean_stops >= HOP_STOPS_TO_FAIL)
        hop_settle_for_good(turn, work->listener, slot, message, TWOHOP__REASON__CRASH,
                            "the engine was killed three times while this message ran alone. Its "
                            "handler may use up the machine's memory");
    else if (message->unclean_stops >= HOP_STOPS_TO_RUN_ALONE && work->awaited_level == 0)
        turn->suspect = (hop_suspect){HOP_SUSPECT_HELD, work->listener->index, slot};
    else
        hop_shift_deliver(work, slot, message, payload);
}

void hop_shift_route(hop_shift *work, hop_slot slot, hop_message *message) {
    hop_turn *turn = work->turn;
    hop_listener *listener = work->listener;
    hop_bytes payload = hop_message_payload(turn->transaction, message);
    const char *damage = hop_message_damage(message, payload, turn->arena);
    hop_suspect_review(turn->engine, listener->queue, slot, message);

    if (damage != NULL)
        hop_settle_for_good(turn, listener, slot, message, TWOHOP__REASON__DECODE, damage);
    else if (message->is_doomed && !listener->destination->retries_for_ever)
        hop_settle_doomed(turn, listener, slot, message);
    else if (hop_has_expired(turn, listener, message))
        hop_settle_expired(turn, listener, slot, message);
    else if (hop_needs_gate(listener, message) && !hop_gate_admits(listener, turn, slot, message))
        return;
    else if (hop_is_feeder(listener))
        route_from_export(work, slot, message, payload);
    else if (hop_is_topic(listener))
        route_from_topic(work, slot, message, payload);
    else if (listener->destination->is_for_clients)
        route_to_session(work, slot, message, payload);
    else if (work->is_for_backup && !hop_request_is_abandoned(turn, message))
        hop_backup_take_over(turn, listener, slot, message);
    else if (hop_is_forwarded(listener, message))
        hop_shift_deliver(work, slot, message, payload);
    else
        route_to_handler(work, slot, message, payload);
}

void hop_shift_deliver_suspect(hop_shift *work) {
    hop_turn *turn = work->turn;
    const hop_queue *queue = work->listener->queue;
    hop_message *message = hop_queue_read(queue, turn->transaction, turn->suspect.slot);
    if (message == NULL)
        return;

    if (hop_has_expired(turn, work->listener, message)) {
        hop_settle_expired(turn, work->listener, turn->suspect.slot, message);
        turn->suspect.state = HOP_SUSPECT_NONE;
        return;
    }

    if (hop_is_closed(work->listener)) { /* It has closed while the others came to an end. */
        hop_queue_postpone(work->listener->queue, turn->transaction, turn->suspect.slot, message,
                           turn->now.tick + 1);
        turn->suspect.state = HOP_SUSPECT_NONE;
        return;
    }
    hop_suspect_review(turn->engine, queue, turn->suspect.slot, message);
    hop_log_line line = {.level = HOP_LEVEL_WARNING,
                         .event = "suspect",
                         .destination = work->listener->destination->name};
    hop_turn_note(turn, line, message,
                  "runs alone, as it may have been running at %" PRIu64 " unclean stops in a row",
                  message->unclean_stops);
    hop_shift_deliver(work, turn->suspect.slot, message,
                      hop_message_payload(turn->transaction, message));
    turn->suspect.state = HOP_SUSPECT_RUNNING;
}
