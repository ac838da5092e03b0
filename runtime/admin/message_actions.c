/* Moving and deleting messages, a page of a selection at a time. */
#include "runtime/admin/backouts.h"
#include "runtime/admin/message_edit.h"
#include "runtime/admin/message_fit.h"
#include "runtime/admin/message_scan.h"
#include "runtime/admin/message_states.h"
#include "runtime/admin/running_audit.h"
#include "runtime/base/headers.h"
#include "runtime/base/text.h"
#include "runtime/destinations/links.h"
#include "runtime/destinations/requests.h"
#include "runtime/engine/line_flow.h"
#include "runtime/engine/remedy.h"
#include "runtime/engine/room.h"
#include "runtime/engine/slice.h"
#include "runtime/engine/undeliverable.h"
#include "runtime/recovery/audit.h"

#define ACTION(name) TWOHOP__ADMIN__MESSAGE_ORDER__ACTION__##name

typedef struct {
    hop_errand *errand;
    hop_turn *turn;
    const Twohop__Admin__MessageOrder *order;
    hop_queue *target; /* NULL unless the order names one. */
    hop_message_scan scan;
    uint64_t link; /* That the source feeds, or 0. */
    Twohop__Admin__MessageResult *result;
} acting;

static const char *name_of(const hop_queue *queue) {
    return hop_queue_record_of(queue)->name;
}

static bool check_free(const acting *self, const hop_found_message *found, const char *id,
                       hop_error *error) {
    if (hop_link_awaits(self->turn->transaction, self->link, found->message))
        return hop_error_set(
            error, HOP_CONFLICT,
            "%s stays: it may have reached the other module, which has yet to say so", id);
    if (hop_tick_is_locked(found->message->retry_tick))
        return hop_error_set(
            error, HOP_CONFLICT,
            "%s stays: a transaction has locked it. See \"twohop transactions list\"", id);
    return !hop_message_state_is_out(found->facts.state) ||
           hop_error_set(
               error, HOP_CONFLICT,
               "%s stays: it is out with a consumer. Pause %s, and try again once it is back", id,
               self->scan.selection.destination);
}

static void take_out(const acting *self, const hop_found_message *found) {
    hop_transaction *transaction = self->turn->transaction;
    if (found->arrival != NULL) {
        hop_backout_remove(&self->scan, found);
        return;
    }
    if (found->due_tick != 0)
        hop_queue_unschedule(self->scan.queue, transaction, found->due_tick, found->id_number);
    else
        hop_queue_withdraw(self->scan.queue, transaction, found->position, found->message);
    hop_line_note_gone(self->turn, self->scan.queue, (hop_lined){found->message, found->position});
}

static const char *action_of(const acting *self) {
    return self->order->action == ACTION(DELETE) ? "delete" : "move";
}

static void audit_one(const acting *self, const char *details) {
    if (!self->scan.is_by_ids)
        return;
    hop_turn *turn = self->turn;
    hop_audit_entry entry =
        hop_audit_entry_of(self->errand->who, action_of(self), self->scan.selection.destination);
    entry.details = (char *)details;
    hop_audit_add(turn->transaction, &entry, turn->now);
}

static bool is_edited(const acting *self) {
    const hop_order *edit = self->order->edit;
    return edit != NULL && (hop_order_edits(edit) || *edit->operation != '\0');
}

static void audit_page(acting *self) {
    const char *way = self->order->action == ACTION(DELETE) ? "" : ", back to the origin";
    if (self->target != NULL)
        way = hop_arena_printf(self->turn->arena, ", to %s", name_of(self->target));
    hop_audited_work work = {.action = action_of(self),
                             .destination = self->scan.selection.destination,
                             .description =
                                 hop_arena_printf(self->turn->arena, "%s%s%s",
                                                  hop_message_scan_describe(&self->scan), way,
                                                  is_edited(self) ? ", edited" : "")};
    hop_running_audit_add(self->errand, work, self->result->done,
                          &self->scan.selection.audit_entry);
}

static void delete_one(const acting *self, const hop_found_message *found, const char *id) {
    take_out(self, found);
    if (found->arrival == NULL)
        hop_message_discard(self->turn, self->scan.queue, found->message,
                            "an operator has deleted it");
    audit_one(self, id);
}

/* ---- Moving */

typedef struct {
    hop_queue *target;
    bool is_return;
    hop_terms *terms;
    const hop_service_type *service;
    hop_message_edit edit;
} move_plan;

static bool choose_target(const acting *self, const hop_message *message, const char *id,
                          move_plan *plan, hop_error *error) {
    if (hop_message_is_tied(message))
        return hop_error_set(error, HOP_CONFLICT,
                             "%s stays: it is a request, an answer or a notice, which only its own "
                             "destination can take. It can be deleted",
                             id);
    const char *reply = hop_headers_find(hop_bytes_of_field(message->headers), HOP_REPLY_HEADER);
    if (self->target == NULL && reply != NULL && hop_text_equals(reply, "report"))
        return hop_error_set(error, HOP_CONFLICT,
                             "%s stays: it is a report, and so only a copy. To move it all the "
                             "same, name a destination with --to",
                             id);
    hop_error cause;
    hop_queue *origin = self->scan.inlet != NULL ? self->scan.queue
                                                 : hop_message_origin(self->turn, message, &cause);
    plan->target = self->target != NULL ? self->target : origin;
    plan->is_return = plan->target == origin;
    if (plan->target == NULL)
        return hop_error_set(error, HOP_INVALID, "%s %s. Name a destination with --to", id,
                             cause.text);
    /* Its event would name that destination by a number, which is used again. */
    return !message->resubmitted || !hop_queue_record_of(plan->target)->is_of_client ||
           hop_error_set(error, HOP_CONFLICT,
                         "%s stays: it is a resubmitted failed event, which a client's destination "
                         "cannot take",
                         id);
}

static bool plan_edit(const acting *self, hop_found_message *found, const char *id,
                      hop_message_edit *edit, hop_error *error) {
    if (!hop_message_edit_plan(edit, &self->scan, found, self->order->edit, error))
        return hop_error_prefix(error, "%s stays", id);
    hop_intake_room room = {hop_room_left(self->turn), "the store has no room for it"};
    const char *lack = edit->has_payload ? hop_room_take(&room, edit->payload.size) : NULL;
    return lack == NULL || hop_error_set(error, HOP_CONFLICT, "%s stays: %s", id, lack);
}

static bool plan_move(const acting *self, hop_found_message *found, const char *id, move_plan *plan,
                      hop_error *error) {
    const hop_message *message = found->message;
    if (!choose_target(self, message, id, plan, error) ||
        !plan_edit(self, found, id, &plan->edit, error))
        return false;
    plan->terms = hop_terms_copy(message->terms, self->turn->arena);
    hop_newcomer newcomer = {
        .operation = message->operation, .terms = plan->terms, .has_been_there = plan->is_return};
    if (found->facts.type != NULL)
        plan->terms->type = (char *)found->facts.type;
    else
        newcomer.payload = hop_message_payload(self->turn->transaction, message);
    if (found->facts.type == NULL && *hop_queue_record_of(plan->target)->service == '\0' &&
        hop_event_may_be_sensitive(&self->scan.types, &found->facts.event))
        plan->terms->type = HOP_WITHHELD_TYPE;
    return hop_queue_check_fit(self->turn, plan->target, newcomer, &plan->service, error) ||
           hop_error_prefix(error, "%s does not fit %s", id, name_of(plan->target));
}

static hop_bytes without_origin(hop_bytes headers, hop_arena *arena) {
    hop_bytes rest = headers;
    for (hop_header_field header; hop_headers_next(&rest, &header);)
        if (hop_text_starts_with(header.name, HOP_ORIGIN_HEADER))
            headers = hop_headers_without(headers, header.name, arena);
    return headers;
}

static void move_one(const acting *self, const hop_found_message *found, const char *id,
                     const move_plan *plan) {
    hop_turn *turn = self->turn;
    hop_message *message = found->message;
    take_out(self, found);
    if (found->arrival != NULL) /* Its id may be another engine's. */
        message->id_number = 0;
    hop_turn_identify(turn, message);
    if (plan->edit.has_payload)
        hop_message_set_payload(turn->transaction, message, plan->edit.payload);
    if (message->attempts > 0 || message->interrupted)
        hop_requests_release(turn->transaction, message->id_number);
    if (plan->is_return)
        message->headers =
            hop_field_of_bytes(without_origin(hop_bytes_of_field(message->headers), turn->arena));
    message->terms = hop_terms_if_any(plan->terms);
    message->link_number = 0;
    hop_message_fit(message, plan->service, turn->arena);
    hop_message_unbind(message);
    hop_message_begin_again(message, turn->now.wall_ms);
    if (found->due_tick != 0)
        hop_queue_schedule(plan->target, turn->transaction, message, found->due_tick);
    else
        hop_queue_append(plan->target, turn->transaction, message);
    audit_one(self, hop_arena_printf(turn->arena, "%s to %s%s", id, name_of(plan->target),
                                     plan->edit.changes));
}

/* ---- The order */

static void act_on(const acting *self, hop_found_message *found) {
    Twohop__Admin__MessageResult *result = self->result;
    const char *id = hop_turn_id_of(self->turn, found->message);
    bool deletes = self->order->action == ACTION(DELETE);
    move_plan plan = {0};
    hop_error error;
    if (!check_free(self, found, id, &error) ||
        !(deletes || plan_move(self, found, id, &plan, &error))) {
        HOP_PUSH(self->turn->arena, result->refusals, result->n_refusals,
                 hop_refusal_of(self->turn, id, &error));
        return;
    }
    result->done++;
    if (self->order->dry_run)
        return;
    if (deletes)
        delete_one(self, found, id);
    else
        move_one(self, found, id, &plan);
}

static bool read_order(acting *self, hop_error *error) {
    const Twohop__Admin__MessageOrder *order = self->order;
    bool has_target = *order->destination != '\0';
    if (order->action != ACTION(MOVE) && (order->action != ACTION(DELETE) || has_target))
        return hop_error_set(error, HOP_INVALID, "the order makes no sense");
    if (order->selection != NULL && order->selection->instance != 0)
        return hop_error_set(error, HOP_INVALID, "the messages of an instance can only be listed");
    self->target =
        has_target ? hop_admin_choose_queue(self->turn, order->destination, error) : NULL;
    if ((has_target && self->target == NULL) ||
        !hop_message_scan_begin(&self->scan, self->errand, order->selection, error))
        return false;
    return self->target != self->scan.queue || self->scan.inlet != NULL ||
           hop_error_set(error, HOP_INVALID,
                         "the messages are on %s already. Name another destination",
                         name_of(self->target));
}

void *hop_admin_act_on_messages(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    Twohop__Admin__MessageResult *result =
        hop_arena_message(turn->arena, &twohop__admin__message_result__descriptor);
    acting self = {.errand = errand,
                   .turn = turn,
                   .order = errand->request->act_on_messages,
                   .result = result};
    if (!read_order(&self, error))
        return NULL;
    hop_message_scan *scan = &self.scan;
    self.link = hop_link_id(scan->queue, turn->transaction);
    if (turn->engine->assembly == NULL && !self.order->dry_run)
        hop_queue_unpark(scan->queue, turn->transaction, turn->now.tick);
    result->frozen = scan->is_waiting ? NULL : hop_message_scan_rest(scan);

    hop_slice slice = hop_slice_begin(turn, HOP_MOST_SCAN_STEPS);
    while (hop_message_scan_goes_on(scan) && result->done < HOP_MOST_SLICE_STEPS &&
           hop_slice_step(&slice)) {
        hop_found_message found;
        if (hop_message_scan_step(scan, &found))
            act_on(&self, &found);
    }
    if (!self.order->dry_run && !scan->is_by_ids)
        audit_page(&self);
    hop_message_scan_refuse_missing(scan, &result->refusals, &result->n_refusals);
    result->next = hop_message_scan_rest(scan);
    hop_message_scan_end_page(scan, errand, hop_slice_rest_ms(&slice));
    return result;
}
