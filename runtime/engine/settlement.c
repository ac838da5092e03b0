#include "runtime/engine/settlement.h"

#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"
#include "runtime/destinations/retry.h"
#include "runtime/engine/room.h"
#include "runtime/engine/route.h"
#include "runtime/engine/suspects.h"

#include <inttypes.h>

static void settle_success(hop_turn *turn, const hop_listener *listener,
                           const hop_dispatch *dispatch, const hop_outcome *outcome) {
    hop_queue_remove(listener->queue, turn->transaction, dispatch->slot);
    hop_queue_amend(listener->queue)->completed++;
    if (dispatch->payload_is_apart)
        hop_message_remove_payload(turn->transaction, dispatch->id_number);
    if (dispatch->resubmitted)
        hop_events_resolve(turn->transaction, dispatch->id_number);

    for (size_t index = 0; index < outcome->n_sends; index++) {
        const Twohop__Worker__Send *send = outcome->sends[index];
        hop_turn_send(turn, hop_internal_listener(turn->engine, send->target)->queue,
                      send->operation, hop_bytes_of_field(send->payload), send->delay_ms);
    }
}

/* A retry is never due in the turn that sets it, as the queue requires. */
static void postpone(hop_turn *turn, const hop_listener *listener, hop_slot slot,
                     hop_message *message, uint64_t wait_ms) {
    uint64_t retry_tick = turn->now.tick + hop_max(wait_ms, 1);
    hop_queue_postpone(listener->queue, turn->transaction, slot, message, retry_tick);
}

static Twohop__Attempt *describe_attempt(hop_turn *turn, const hop_listener *listener,
                                         const Twohop__Worker__Failure *failure) {
    Twohop__Attempt *attempt = hop_arena_message(turn->arena, &twohop__attempt__descriptor);
    attempt->time_ms = turn->now.wall_ms;
    attempt->destination = (char *)listener->destination->name;
    attempt->reason = failure->reason;
    attempt->error = hop_text_repair(turn->arena, hop_bytes_of_field(failure->error));
    attempt->backtrace = hop_text_repair(turn->arena, hop_bytes_of_field(failure->backtrace));
    attempt->build = hop_text_keep(turn->arena, failure->build);
    for (size_t index = 0; index < failure->n_path; index++)
        HOP_PUSH(turn->arena, attempt->path, attempt->n_path,
                 (char *)turn->engine->assembly->components[failure->path[index]].name);
    return attempt;
}

void hop_give_up(hop_turn *turn, const hop_queue *queue, hop_message *message,
                 const char *component, Twohop__Reason reason, const char *error) {
    hop_event event = TWOHOP__STORE__FAILED_EVENT__INIT;
    event.message = message;
    event.destination = hop_queue_record_of(queue)->number;
    event.failed_at_ms = turn->now.wall_ms;
    event.component = (char *)component;
    event.reason = reason;
    event.error = (char *)error;
    hop_events_add(turn->transaction, &event);

    hop_log_line line = {.level = HOP_LEVEL_ERROR,
                         .event = "failed_event",
                         .destination = hop_queue_record_of(queue)->name,
                         .component = component};
    hop_turn_note(turn, line, message, "failed event after %" PRIu64 " attempt%s (%s)",
                  message->attempts, hop_plural(message->attempts), hop_reason_name(reason));
}

void hop_settle_failure(hop_turn *turn, const hop_listener *listener, hop_slot slot,
                        hop_message *message, const Twohop__Worker__Failure *failure) {
    Twohop__Attempt *attempt = describe_attempt(turn, listener, failure);
    hop_room_fit_attempt(turn, message, attempt);
    hop_message_add_attempt(message, attempt, turn->arena);
    const hop_destination_model *destination = listener->destination;
    bool gives_up =
        hop_route_gives_up(turn->engine->assembly, destination, message, attempt->reason);
    uint64_t wait_ms = hop_retry_wait_ms(destination->retry, message->failures,
                                         hop_random_fraction(&turn->engine->random));

    const char *component =
        attempt->n_path > 0 ? attempt->path[attempt->n_path - 1] : listener->target->name;
    hop_log_line line = {.level = HOP_LEVEL_WARNING,
                         .event = "failure",
                         .destination = destination->name,
                         .component = component};
    hop_turn_note(turn, line, message, "attempt %" PRIu64 " failed (%s%s%s): %s", attempt->number,
                  hop_reason_name(attempt->reason), gives_up ? "" : ", retry in ",
                  gives_up ? "" : hop_format_duration(wait_ms).text, attempt->error);
    if (!gives_up) {
        postpone(turn, listener, slot, message, wait_ms);
        return;
    }
    hop_queue_remove(listener->queue, turn->transaction, slot);
    hop_give_up(turn, listener->queue, message, component, attempt->reason, attempt->error);
}

void hop_settle_for_good(hop_turn *turn, const hop_listener *listener, hop_slot slot,
                         hop_message *message, Twohop__Reason reason, const char *error) {
    Twohop__Worker__Failure failure = TWOHOP__WORKER__FAILURE__INIT;
    failure.reason = reason;
    failure.error = hop_field_of_bytes(hop_bytes_of_text(error));
    hop_message_add_attempt(message, describe_attempt(turn, listener, &failure), turn->arena);

    hop_turn_identify(turn, message);
    hop_queue_remove(listener->queue, turn->transaction, slot);
    hop_give_up(turn, listener->queue, message, listener->target->name, reason, error);
}

void hop_settle(hop_turn *turn, const hop_outcome *outcome) {
    const hop_dispatch *dispatch = hop_dispatches_find(&turn->engine->dispatches, outcome->token);
    const hop_listener *listener = &turn->engine->listeners[dispatch->destination];
    hop_suspects_end_delivery(turn, dispatch);
    if (outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__DONE) {
        settle_success(turn, listener, dispatch, outcome);
        return;
    }
    hop_message *message = hop_queue_read(listener->queue, turn->transaction, dispatch->slot);
    if (message == NULL)
        return;
    hop_turn_identify(turn, message);
    hop_suspect_acquit(message);
    if (outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__FAILED) {
        hop_settle_failure(turn, listener, dispatch->slot, message, outcome->failure);
        return;
    }
    message->interrupted = true;
    postpone(turn, listener, dispatch->slot, message, 0);
}
