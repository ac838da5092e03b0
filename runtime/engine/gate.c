#include "runtime/engine/gate.h"

#include "runtime/base/text.h"
#include "runtime/destinations/retry.h"
#include "runtime/engine/line_flow.h"
#include "runtime/engine/notices.h"
#include "runtime/engine/settlement.h"
#include "runtime/engine/sorting.h"
#include "runtime/instances/breakpoints.h"

typedef struct {
    hop_listener *listener;
    hop_turn *turn;
    hop_slot slot;
    hop_message *message;
    hop_line line;
} passage;

static hop_lined lined(const passage *self) {
    return (hop_lined){self->message, self->slot.position};
}

/* An operator may have edited the key of a failed event. */
static bool has_changed_key(const passage *self) {
    if (!self->message->resubmitted || self->listener->destination->ordering == NULL)
        return false;
    hop_downfall ignored;
    const char *key = hop_key_of_message(self->listener, self->turn, self->message, &ignored);
    return key == NULL || !hop_text_equals(key, self->message->key);
}

static void change_line(const passage *self) {
    hop_line_note_gone(self->turn, self->listener->queue, lined(self));
    self->message->lined_tick = 0;
    hop_sort_one(self->listener, self->turn, self->slot, self->message);
}

static bool has_turn(const passage *self) {
    const Twohop__Store__Line *record = self->line.record;
    return hop_line_has_in_front(&self->line, self->slot.position) &&
           !hop_line_is_stopped(&self->line) &&
           (record->instance == NULL || record->instance->pending == HOP_PENDING(NOTHING));
}

static void send_back(passage *self) {
    hop_line *line = &self->line;
    bool is_front = hop_line_has_in_front(line, self->slot.position);
    hop_line_hold_back(line, lined(self));
    if (is_front || !line->record->has_front)
        hop_line_move_on(self->turn, line);
}

/* ---- A message that has no instance */

static bool is_unknown(const passage *self) {
    const hop_instance *instance = self->line.record->instance;
    if (self->message->instance != 0)
        return instance == NULL || instance->number != self->message->instance;
    return instance == NULL && !self->message->is_fallback;
}

/* Returns false if the operation cannot take it. Whoever awaits an answer would get none. */
static bool turn_into_fallback(const passage *self, const hop_operation_type *fallback,
                               const char *error) {
    hop_message *message = self->message;
    const hop_listener *listener = self->listener;
    if (hop_message_wants_answer(message))
        return false;

    const char *input = hop_type_layout(fallback->input)->name;
    if (!hop_text_equals(input, hop_message_type(message, listener->target->service))) {
        if (!hop_text_equals(input, "twohop.FailedEvent"))
            return false;
        hop_event event = hop_event_of(
            self->turn, listener->queue, message,
            (hop_downfall){listener->target->name, TWOHOP__REASON__UNROUTED, error, error});
        hop_message_set_payload(self->turn->transaction, message,
                                hop_notice_describe(self->turn, &event, true));
    }
    message->operation = (char *)fallback->name;
    message->callback = NULL;
    message->instance = 0;
    message->is_bound = true;
    message->is_fallback = true;
    hop_queue_refile(listener->queue, self->turn->transaction, self->slot.position, message,
                     HOP_READY_TICK);
    return true;
}

static void follow_on_unknown(const passage *self, const char *error) {
    const hop_ordering *ordering = self->listener->destination->ordering;
    hop_queue *queue = self->listener->queue;
    if (ordering->discards_unknown) {
        hop_queue_remove(queue, self->turn->transaction, self->slot);
        hop_message_discard(self->turn, queue, self->message, error);
        hop_line_note_gone(self->turn, queue, lined(self));
    } else if (ordering->fallback == NULL || !turn_into_fallback(self, ordering->fallback, error)) {
        hop_settle_for_good(self->turn, self->listener, self->slot, self->message,
                            TWOHOP__REASON__UNROUTED, error);
    }
}

/* Its starting message may be on its way. The wait counts from its arrival, so that many for one
 * key wait side by side. */
static void await_instance(const passage *self) {
    hop_message *message = self->message;
    uint64_t end_tick =
        message->lined_tick + hop_retry_total_wait_ms(self->listener->destination->retry);
    if (message->instance != 0)
        follow_on_unknown(self, "the instance that it was for has ended");
    else if (end_tick <= self->turn->now.tick)
        follow_on_unknown(self, "its key has no instance, and its operation starts none");
    else
        hop_queue_postpone(self->listener->queue, self->turn->transaction, self->slot, message,
                           end_tick);
}

/* ---- One that has */

/* The descriptor, or an edit, may have made it a starting message since it was sorted. */
static void start_if_due(passage *self) {
    if (self->line.record->instance != NULL || !hop_starts_instance(self->listener, self->message))
        return;
    self->line.record->instance = hop_instance_new(self->turn->transaction, self->turn->now);
    hop_line_save(&self->line);
}

static bool stops_at_breakpoint(passage *self) {
    const hop_listener *listener = self->listener;
    if (self->line.record->instance->passed == self->message->id_number ||
        !hop_breakpoints_stop(listener->queue, self->turn->transaction, self->message))
        return false;
    hop_line_stop(&self->line, HOP_STANDING(IN_BREAKPOINT));
    hop_log_line line = {
        .level = HOP_LEVEL_INFO, .event = "breakpoint", .destination = listener->destination->name};
    hop_turn_note(self->turn, line, self->message, "the instance of key %s has stopped before %s",
                  self->message->key, self->message->operation);
    return true;
}

static bool has_lost_state(const passage *self) {
    hop_bytes state = {0};
    const hop_instance *instance = self->line.record->instance;
    if (!instance->state_is_apart || hop_instance_state(self->turn->transaction, instance, &state))
        return false;
    self->message->is_aborted = true;
    hop_settle_for_good(
        self->turn, self->listener, self->slot, self->message, TWOHOP__REASON__DECODE,
        "the state of its instance was damaged in the store and has been set aside");
    return true;
}

static bool instance_admits(passage *self) {
    if (hop_drop_withdrawn_timer(self->turn, &self->line, self->slot, self->message))
        return false;
    start_if_due(self);
    if (is_unknown(self)) {
        await_instance(self);
        return false;
    }
    return self->line.record->instance == NULL || hop_is_stray(self->listener, self->message) ||
           !(stops_at_breakpoint(self) || has_lost_state(self));
}

bool hop_gate_admits(hop_listener *listener, hop_turn *turn, hop_slot slot, hop_message *message) {
    passage self = {.listener = listener, .turn = turn, .slot = slot, .message = message};
    if (!hop_message_is_in_line(message)) {
        hop_sort_one(listener, turn, slot, message);
        return false;
    }
    if (has_changed_key(&self)) {
        change_line(&self);
        return false;
    }
    self.line = hop_line_open(listener->queue, turn->transaction, message->key);
    if (!has_turn(&self)) {
        send_back(&self);
        return false;
    }
    return !hop_has_instances(listener) || instance_admits(&self);
}
