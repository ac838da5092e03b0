#include "runtime/engine/settlement.h"

#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"
#include "runtime/destinations/links.h"
#include "runtime/destinations/retry.h"
#include "runtime/engine/answers.h"
#include "runtime/engine/backup.h"
#include "runtime/engine/broker/bypass.h"
#include "runtime/engine/call_outcome.h"
#include "runtime/engine/delays.h"
#include "runtime/engine/forwarder.h"
#include "runtime/engine/hold.h"
#include "runtime/engine/line_flow.h"
#include "runtime/engine/monitoring.h"
#include "runtime/engine/remedy.h"
#include "runtime/engine/room.h"
#include "runtime/engine/steps.h"
#include "runtime/engine/suspects.h"
#include "runtime/engine/transactions/decisions.h"
#include "runtime/engine/undeliverable.h"

#include <inttypes.h>

void hop_settle_effects(hop_turn *turn, const hop_dispatch *dispatch, const hop_outcome *outcome) {
    if (dispatch->may_have_asked)
        hop_requests_release(turn->transaction, dispatch->id_number);
    if (hop_line_id_is_set(dispatch->line)) {
        hop_step_commit(turn, dispatch, outcome);
        return;
    }
    for (size_t index = 0; index < outcome->n_sends; index++)
        hop_send_commit(turn, outcome->sends[index]);
}

static void settle_success(hop_turn *turn, const hop_listener *listener,
                           const hop_dispatch *dispatch, const hop_outcome *outcome) {
    const hop_message *request =
        dispatch->wants_answer ? hop_queue_read(listener->queue, turn->transaction, dispatch->slot)
                               : NULL;
    hop_queue_remove(listener->queue, turn->transaction, dispatch->slot);
    hop_queue_amend(listener->queue)->completed++;
    if (dispatch->resubmitted)
        hop_remedy_conclude(turn, dispatch->id_number, HOP_STATE(RESOLVED));
    if (dispatch->payload_is_apart)
        hop_message_remove_payload(turn->transaction, dispatch->id_number);

    hop_settle_effects(turn, dispatch, outcome);
    if (request != NULL && hop_message_wants_answer(request))
        hop_answer_message(turn, request, outcome->answer);
    hop_hold_note_success(turn, hop_target_listener(turn->engine, listener));
}

void hop_move_to_target(hop_turn *turn, const hop_listener *export, hop_slot slot,
                        hop_message *message, hop_route route, uint64_t wait_ms) {
    hop_queue_remove(export->queue, turn->transaction, slot);
    hop_pass_to_target(turn, export, message, route, wait_ms);
}

void hop_pass_to_target(hop_turn *turn, const hop_listener *export, hop_message *message,
                        hop_route route, uint64_t wait_ms) {
    const hop_listener *target = hop_target_listener(turn->engine, export);
    if (export->destination->feeds_ordering)
        hop_delays_release_before(target, turn, message);
    hop_message_arrive(message, turn->now.wall_ms);
    message->retry_tick = wait_ms == 0 ? 0 : turn->now.tick + wait_ms;
    hop_queue_append(target->queue, turn->transaction, message);

    hop_log_line line = {
        .level = HOP_LEVEL_INFO, .event = "reroute", .destination = export->destination->name};
    if (route == HOP_ROUTE_REROUTE)
        hop_turn_note(turn, line, message, "rerouted to %s", target->destination->name);
    else
        hop_queue_amend(export->queue)->completed++;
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

static const char *component_of(const hop_listener *listener, const Twohop__Attempt *attempt) {
    return attempt->n_path > 0 ? attempt->path[attempt->n_path - 1] : listener->target->name;
}

typedef void farewell(hop_turn *turn, const hop_listener *listener, hop_message *message,
                      hop_downfall why);

/* Removes a taken message that is undeliverable, and then lets its line know where it has gone. */
static void end_with(farewell *see_off, hop_turn *turn, const hop_listener *listener, hop_slot slot,
                     hop_message *message, hop_downfall why) {
    hop_message as_it_was = *message;
    hop_queue_remove(listener->queue, turn->transaction, slot);
    see_off(turn, listener, message, why);
    hop_line_note_failed(turn, listener, (hop_lined){&as_it_was, slot.position}, why);
}

/* The message's last attempt says why. */
static void give_up(hop_turn *turn, hop_listener *listener, hop_slot slot, hop_message *message,
                    const char *cause) {
    if (hop_undeliverable_must_wait(turn, listener, message)) {
        message->is_doomed = true;
        postpone(turn, listener, slot, message, 0);
        return;
    }
    const Twohop__Attempt *last = message->history[message->n_history - 1];
    end_with(hop_undeliverable, turn, listener, slot, message,
             (hop_downfall){component_of(listener, last), last->reason, last->error, cause});
}

void hop_settle_doomed(hop_turn *turn, hop_listener *listener, hop_slot slot,
                       hop_message *message) {
    give_up(turn, listener, slot, message, "");
}

void hop_settle_expired(hop_turn *turn, hop_listener *listener, hop_slot slot,
                        hop_message *message) {
    if (hop_undeliverable_must_wait(turn, listener, message)) {
        postpone(turn, listener, slot, message, 0);
        return;
    }
    const char *error = "it has expired";
    end_with(hop_undeliverable, turn, listener, slot, message,
             (hop_downfall){listener->target->name, TWOHOP__REASON__EXPIRED, error, error});
}

void hop_settle_failure(hop_turn *turn, hop_listener *listener, hop_slot slot, hop_message *message,
                        const Twohop__Worker__Failure *failure) {
    Twohop__Attempt *attempt = describe_attempt(turn, listener, failure);
    hop_room_fit_attempt(turn, message, attempt);
    hop_message_add_attempt(message, attempt, turn->arena);
    message->is_aborted = failure->aborts && hop_has_instances(listener);
    const hop_destination_model *destination = listener->destination;
    bool gives_up =
        hop_route_gives_up(turn->engine->assembly, destination, message, attempt->reason);
    uint64_t wait_ms = hop_retry_wait_ms(destination->retry, message->failures,
                                         hop_random_fraction(&turn->engine->random));
    wait_ms = hop_max(wait_ms, failure->retry_after_ms);

    hop_log_line line = {.level = HOP_LEVEL_WARNING,
                         .event = "failure",
                         .destination = destination->name,
                         .component = component_of(listener, attempt)};
    hop_turn_note(turn, line, message, "attempt %" PRIu64 " failed (%s%s%s): %s", attempt->number,
                  hop_reason_name(attempt->reason), gives_up ? "" : ", retry in ",
                  gives_up ? "" : hop_format_duration(wait_ms).text, attempt->error);
    if (gives_up && hop_route_tries_backup(destination, attempt->reason))
        hop_backup_take_over(turn, listener, slot, message);
    else if (gives_up)
        give_up(turn, listener, slot, message,
                hop_text_repair(turn->arena, hop_bytes_of_field(failure->cause)));
    else
        postpone(turn, listener, slot, message, wait_ms);
}

void hop_settle_for_good(hop_turn *turn, const hop_listener *listener, hop_slot slot,
                         hop_message *message, Twohop__Reason reason, const char *error) {
    Twohop__Worker__Failure failure = TWOHOP__WORKER__FAILURE__INIT;
    failure.reason = reason;
    failure.error = hop_field_of_bytes(hop_bytes_of_text(error));
    hop_message_add_attempt(message, describe_attempt(turn, listener, &failure), turn->arena);

    hop_turn_identify(turn, message);
    end_with(hop_undeliverable_as_event, turn, listener, slot, message,
             (hop_downfall){listener->target->name, reason, error, ""});
}

void hop_settle_abandoned(hop_turn *turn, const hop_listener *listener, hop_slot slot,
                          hop_message *message) {
    const char *error = "its caller has stopped waiting for the answer";
    bool has_met_outage = message->failed_in_epoch != 0;
    if (message->attempts > 0 || (message->interrupted && !has_met_outage)) {
        end_with(hop_undeliverable_as_event, turn, listener, slot, message,
                 (hop_downfall){listener->target->name, TWOHOP__REASON__TIMEOUT, error, error});
        return;
    }
    hop_queue_remove(listener->queue, turn->transaction, slot);
    hop_line_note_gone(turn, listener->queue, (hop_lined){message, slot.position});
    hop_message_forget(turn, message, HOP_STATE(DISCARDED));
    hop_answer_message(turn, message,
                       hop_answer_of_exception(TWOHOP__REASON__TIMEOUT, error, turn->arena));
    hop_log_line line = {
        .level = HOP_LEVEL_INFO, .event = "drop", .destination = listener->destination->name};
    hop_turn_note(turn, line, message, "request dropped: %s", error);
}

/* What an outage has turned back waits it out in the target's own queue. What a halted
 * export has recalled stays where it is. */
static void return_uncharged(hop_turn *turn, const hop_listener *listener, hop_slot slot,
                             hop_message *message, uint64_t wait_ms) {
    if (hop_is_feeder(listener) && !hop_is_halted(listener))
        hop_move_to_target(turn, listener, slot, message, hop_route_from_export(false, message),
                           wait_ms);
    else
        postpone(turn, listener, slot, message, wait_ms);
}

void hop_settle_setback(hop_turn *turn, hop_listener *listener, hop_slot slot,
                        const hop_outcome *outcome) {
    hop_message *message = hop_queue_read(listener->queue, turn->transaction, slot);
    if (message == NULL)
        return;
    hop_turn_identify(turn, message);
    hop_suspect_acquit(message);
    if (outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__FAILED)
        hop_monitor_failure(turn, listener, message, outcome->failure);
    if (outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__NOT_BEGUN) {
        message->interrupted |= hop_queue_may_have_begun(listener->queue, slot);
        return_uncharged(turn, listener, slot, message, 0);
    } else if (outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__INTERRUPTED) {
        message->interrupted = true;
        postpone(turn, listener, slot, message, 0);
    } else if (hop_hold_absorbs(turn, hop_target_listener(turn->engine, listener), message,
                                outcome->failure)) {
        message->interrupted = true;
        return_uncharged(turn, listener, slot, message, outcome->failure->retry_after_ms);
    } else {
        hop_settle_failure(turn, listener, slot, message, outcome->failure);
    }
}

/* A message that a link has yielded may have arrived, so it is sent again under its number. */
static bool has_verdict(const hop_outcome *outcome) {
    return outcome->failure == NULL || !outcome->failure->is_unavailable;
}

static void settle_link_number(hop_turn *turn, const hop_listener *listener,
                               const hop_dispatch *dispatch) {
    uint64_t link = hop_forwarder_link(listener->forwarder);
    hop_link_settle(turn->transaction, link, dispatch->link_number, dispatch->id_number);
    if (hop_queue_record_of(listener->queue)->depth == 0)
        hop_link_clear(turn->transaction, link);
}

void hop_settle(hop_turn *turn, const hop_outcome *outcome) {
    const hop_dispatch *dispatch = hop_dispatches_find(&turn->engine->dispatches, outcome->token);
    hop_listener *listener = &turn->engine->listeners[dispatch->destination];
    hop_suspects_end_delivery(turn, dispatch);
    if (dispatch->is_decided)
        hop_decision_erase(turn, outcome->token);
    if (hop_outcome_is_prepared(outcome))
        hop_decide(turn, dispatch, outcome);
    else if (dispatch->is_call)
        hop_call_settle(turn, dispatch, outcome);
    else if (dispatch->arrival != NULL)
        hop_bypass_settle(turn, dispatch, outcome);
    else if (outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__DONE)
        settle_success(turn, listener, dispatch, outcome);
    else
        hop_settle_setback(turn, listener, dispatch->slot, outcome);
    if (outcome->result != TWOHOP__WORKER__OUTCOME__RESULT__DONE &&
        hop_line_id_is_set(dispatch->line))
        hop_step_note_setback(turn, dispatch);
    if (dispatch->link_number != 0 && has_verdict(outcome))
        settle_link_number(turn, listener, dispatch);
}
