#include "runtime/engine/remedy.h"

#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/engine/answers.h"
#include "runtime/engine/line_flow.h"
#include "runtime/engine/room.h"
#include "runtime/recovery/audit.h"

#define ROOM_KEPT_FROM_EDITS (64 * HOP_KIB)

const char *hop_action_name(Twohop__Remedy__Order__Action action) {
    static const char *const names[] = {[HOP_ACTION(EDIT)] = "edit",
                                        [HOP_ACTION(RESUBMIT)] = "resubmit",
                                        [HOP_ACTION(DISCARD)] = "discard"};
    return (size_t)action < HOP_COUNT(names) ? names[action] : NULL;
}

const char *hop_action_done_name(Twohop__Remedy__Order__Action action) {
    static const char *const names[] = {[HOP_ACTION(EDIT)] = "edited",
                                        [HOP_ACTION(RESUBMIT)] = "resubmitted",
                                        [HOP_ACTION(DISCARD)] = "discarded"};
    return names[action];
}

bool hop_order_check(const hop_turn *turn, const hop_order *order, hop_error *error) {
    if (order == NULL || hop_action_name(order->action) == NULL ||
        order->delay_ms > HOP_MAX_DURATION_MS)
        return hop_error_set(error, HOP_INVALID, "the order makes no sense");
    bool amends = hop_order_redirects(order) || hop_order_edits(order);
    if (order->action == (amends ? HOP_ACTION(DISCARD) : HOP_ACTION(EDIT)))
        return hop_error_set(error, HOP_INVALID, "%s",
                             amends ? "a discard takes no changes" : "the edit changes nothing");
    return *order->destination == '\0' ||
           hop_order_destination(order, &turn->engine->directory, error) != NULL;
}

static bool check_return(const hop_order *order, const hop_event *event,
                         const hop_amendment *amendment, const char *id, hop_error *error) {
    const hop_queue *queue = amendment->queue;
    if (event->message->is_aborted && !amendment->is_moved)
        return hop_error_set(error, HOP_CONFLICT,
                             "%s has suspended its instance for good. Terminate that with "
                             "\"twohop instances terminate\", which keeps the message",
                             id);
    if (event->message->is_abandoned && !order->force)
        return hop_error_set(error, HOP_CONFLICT,
                             "%s is a request whose caller has been told that it failed, so nobody "
                             "would get its answer. To run it all the same, add --force",
                             id);
    if (event->message->is_misfit && !order->force && !hop_order_edits(order))
        return hop_error_set(error, HOP_CONFLICT,
                             "%s was written for an earlier build, and may be misread: %s. Edit it "
                             "first. To run it as it is, add --force",
                             id, event->error);
    return (queue != NULL && !hop_queue_record_of(queue)->retired) ||
           hop_error_set(error, HOP_CONFLICT,
                         "%s cannot return to %s, which has been removed. Resubmit it with --to; "
                         "or put that back in the descriptor, or name it in renamed_from",
                         id, queue == NULL ? "its destination" : hop_queue_record_of(queue)->name);
}

/* An edit keeps the original, for as long as the event is open. */
static bool check_room(const hop_turn *turn, const hop_remedy *remedy,
                       const hop_amendment *amendment, const char *id, hop_error *error) {
    return remedy->batch == 0 || remedy->order->action != HOP_ACTION(EDIT) ||
           hop_room_left(turn) > ROOM_KEPT_FROM_EDITS + amendment->payload.size ||
           hop_error_set(error, HOP_CONFLICT,
                         "%s is unchanged: the store is nearly full. Make the change as you "
                         "resubmit, or make room first",
                         id);
}

/* A store that is short of room keeps no closed event, or discarding would free none. */
static void close_event(hop_turn *turn, hop_event *event, hop_event_state state) {
    hop_event_close(turn->transaction, event, state, turn->now, !hop_room_is_short(turn));
}

static void discard(hop_turn *turn, hop_event *event) {
    close_event(turn, event, HOP_STATE(DISCARDED));
    hop_requests_release(turn->transaction, event->message->id_number);
    if (hop_message_wants_answer(event->message) && !event->message->is_request)
        hop_answer_message(turn, event->message,
                           hop_answer_failure(turn->arena, HOP_ANSWER(REJECTED),
                                              "the request failed, and has been discarded: %s",
                                              event->error));
}

/* One operator's act on one instance is meant even during a pause. */
static uint64_t return_tick(const hop_turn *turn, const hop_remedy *remedy, const hop_line *line) {
    if (remedy->order->delay_ms != 0)
        return turn->now.tick + remedy->order->delay_ms;
    bool is_resumed = line->record->instance != NULL && remedy->batch == 0 && !remedy->is_automatic;
    return is_resumed ? HOP_RESUMED_TICK : HOP_READY_TICK;
}

static void carry_out(hop_turn *turn, const hop_remedy *remedy, const hop_amendment *amendment,
                      hop_event *event) {
    const hop_order *order = remedy->order;
    hop_line line;
    bool holds_line = hop_line_held_by(&turn->engine->directory, turn->transaction,
                                       event->message->id_number, &line);
    bool stays_in_line = holds_line && !amendment->is_moved && order->action != HOP_ACTION(DISCARD);
    if (holds_line && !stays_in_line)
        hop_line_release(turn, &line);

    hop_amendment_apply(amendment, turn->transaction, event);
    if (order->action == HOP_ACTION(RESUBMIT) || hop_order_edits(order))
        event->message->is_misfit = false;
    if (order->action == HOP_ACTION(EDIT)) {
        hop_event_save(turn->transaction, event);
    } else if (order->action == HOP_ACTION(DISCARD)) {
        discard(turn, event);
    } else if (stays_in_line) {
        hop_event_resubmit(turn->transaction, event, amendment->queue, turn->now, 0);
        hop_line_take_back(turn, &line, return_tick(turn, remedy, &line));
    } else {
        hop_event_resubmit(turn->transaction, event, amendment->queue, turn->now,
                           order->delay_ms == 0 ? 0 : turn->now.tick + order->delay_ms);
    }
}

/* A batch has one entry and one log line for all its events, each of which names it. It adds an
 * entry for an event only if there is a difference to keep. */
static void record(hop_turn *turn, const hop_remedy *remedy, const hop_event *event,
                   hop_changes changes) {
    const char *action = hop_action_name(remedy->order->action);
    if (remedy->batch == 0)
        hop_turn_note(turn, (hop_log_line){.level = HOP_LEVEL_INFO, .event = action},
                      event->message, "failed event %s by %s",
                      hop_action_done_name(remedy->order->action), remedy->who);
    else if (changes.count == 0)
        return;

    hop_audit_entry entry =
        hop_audit_entry_of(remedy->who, action, hop_turn_id_of(turn, event->message));
    entry.batch = remedy->batch;
    entry.details = remedy->order->force ? "forced" : "";
    entry.changes = changes.items;
    entry.n_changes = changes.count;
    entry.is_minor = remedy->batch != 0 || remedy->is_automatic;
    hop_audit_add(turn->transaction, &entry, turn->now);
}

bool hop_remedy_apply(hop_turn *turn, const hop_remedy *remedy, hop_event *event,
                      hop_changes *changes, hop_error *error) {
    const hop_order *order = remedy->order;
    const char *id = hop_turn_id_of(turn, event->message);
    hop_event_types types = hop_turn_types(turn);
    hop_amendment amendment;
    if (!hop_amendment_plan(&amendment, &types, event, order, error))
        return hop_error_prefix(error, "%s is unchanged", id);
    if (order->action == HOP_ACTION(RESUBMIT) && !check_return(order, event, &amendment, id, error))
        return false;
    if (!check_room(turn, remedy, &amendment, id, error))
        return false;
    hop_changes found = {0};
    if (changes != NULL || !remedy->is_dry_run)
        found = hop_amendment_changes(&amendment, &types, event);
    if (changes != NULL)
        *changes = found;
    if (remedy->is_dry_run)
        return true;

    event->changed_by = (char *)remedy->who;
    event->batch = remedy->batch;
    carry_out(turn, remedy, &amendment, event);
    record(turn, remedy, event, found);
    return true;
}

Twohop__Remedy__Refusal *hop_refusal_of(const hop_turn *turn, const char *id,
                                        const hop_error *error) {
    Twohop__Remedy__Refusal *refusal =
        hop_arena_message(turn->arena, &twohop__remedy__refusal__descriptor);
    refusal->id = hop_text_keep(turn->arena, id);
    refusal->text = hop_text_keep(turn->arena, error->text);
    return refusal;
}

void hop_remedy_conclude(hop_turn *turn, uint64_t id_number, hop_event_state state) {
    hop_event *event = hop_events_get(turn->transaction, id_number);
    if (event != NULL && event->closed_at_ms == 0)
        close_event(turn, event, state);
}
