#include "runtime/engine/steps.h"

#include "runtime/base/text.h"
#include "runtime/engine/answers.h"
#include "runtime/engine/endings.h"
#include "runtime/engine/line_flow.h"
#include "runtime/engine/sorting.h"
#include "runtime/instances/timers.h"

typedef struct {
    hop_turn *turn;
    const hop_listener *listener;
    hop_line line;
    hop_instance *instance; /* NULL unless the handler has had one. */
} step;

void hop_step_prepare(hop_turn *turn, const hop_listener *listener, hop_departure *departure) {
    const hop_message *message = departure->message;
    hop_delivery *delivery = departure->delivery;
    delivery->has_key = true;
    delivery->key = hop_bytes_of_text(message->key);
    departure->dispatch.line = hop_line_id_of(listener->queue, message->key);
    departure->dispatch.timer = message->timer;
    if (!hop_has_instances(listener) || hop_is_stray(listener, message))
        return;

    hop_line line =
        hop_line_open_by_id(listener->queue, turn->transaction, departure->dispatch.line);
    delivery->has_instance =
        line.record->instance != NULL &&
        hop_instance_state(turn->transaction, line.record->instance, &delivery->state);
    departure->dispatch.has_instance = delivery->has_instance;
}

static step step_of(hop_turn *turn, const hop_dispatch *dispatch) {
    step self = {.turn = turn, .listener = &turn->engine->listeners[dispatch->destination]};
    self.line = hop_line_open_by_id(self.listener->queue, turn->transaction, dispatch->line);
    self.instance = dispatch->has_instance ? self.line.record->instance : NULL;
    return self;
}

/* ---- Sends */

/* What a handler sends to its own component is for its own key, unless it names another. */
static bool is_for_own_key(const step *self, const Twohop__Worker__Send *send) {
    const hop_listener *listener = self->listener;
    if (send->target != listener->index || listener->destination->ordering == NULL)
        return false;
    const char *key = NULL;
    return *send->name != '\0' ||
           (hop_key_in_payload(listener, send->operation, hop_bytes_of_field(send->payload),
                               self->turn->arena, &key) &&
            (key == NULL || hop_text_equals(key, self->line.record->key)));
}

static void set_timer(const step *self, hop_parcel parcel, const char *name) {
    hop_turn *turn = self->turn;
    parcel.instance = self->instance->number;
    hop_message message = hop_turn_make_message(turn, &parcel);
    message.timer = *name == '\0' ? message.id_number : hop_timer_number(name);
    if (*name != '\0')
        hop_instance_cancel(turn, &self->line, message.timer);

    uint64_t due_tick = turn->now.tick + parcel.delay_ms;
    hop_timer_add(turn->transaction, &message, name, due_tick);
    hop_queue_schedule(self->listener->queue, turn->transaction, &message, due_tick);
}

static void commit_send(const step *self, const Twohop__Worker__Send *send) {
    hop_turn *turn = self->turn;
    hop_parcel parcel = hop_parcel_with_callback(turn, send);
    if (parcel.callback != NULL && send->callback->caller == self->listener->index) {
        parcel.callback->key = self->line.record->key;
        parcel.callback->instance = self->instance == NULL ? 0 : self->instance->number;
    }
    if (is_for_own_key(self, send))
        parcel.key = self->line.record->key;

    if (parcel.key != NULL && parcel.callback == NULL && self->instance != NULL &&
        (send->delay_ms != 0 || *send->name != '\0'))
        set_timer(self, parcel, send->name);
    else
        hop_turn_send(turn, hop_internal_listener(turn->engine, send->target)->queue, &parcel);
}

void hop_step_send_early(hop_turn *turn, const hop_dispatch *dispatch,
                         const Twohop__Worker__Send *send) {
    step self = step_of(turn, dispatch);
    commit_send(&self, send);
}

/* ---- Outcomes */

static void change_instance(const step *self, const hop_dispatch *dispatch,
                            const Twohop__Worker__Step *changes) {
    hop_transaction *transaction = self->turn->transaction;
    self->instance->steps++;
    self->instance->stepped_at_ms = self->turn->now.wall_ms;
    self->instance->passed = 0;
    if (dispatch->timer != 0)
        hop_timer_forget(transaction, self->instance->number, dispatch->timer);
    if (changes == NULL)
        return;

    if (changes->sets_state)
        hop_instance_set_state(transaction, self->instance, hop_bytes_of_field(changes->state));
    for (size_t index = 0; index < changes->n_cancelled; index++)
        hop_instance_cancel(self->turn, &self->line, hop_timer_number(changes->cancelled[index]));
}

void hop_step_commit(hop_turn *turn, const hop_dispatch *dispatch, const hop_outcome *outcome) {
    step self = step_of(turn, dispatch);
    self.line.record->has_front = false;
    if (self.instance != NULL)
        change_instance(&self, dispatch, outcome->step);
    for (size_t index = 0; index < outcome->n_sends; index++)
        commit_send(&self, outcome->sends[index]);

    if (self.instance != NULL && outcome->step != NULL && outcome->step->completes)
        hop_instance_complete(turn, &self.line,
                              self.listener->destination->ordering->discards_unknown);
    hop_line_move_on(turn, &self.line);
}

void hop_step_note_setback(hop_turn *turn, const hop_dispatch *dispatch) {
    step self = step_of(turn, dispatch);
    if (self.line.saved.is_pending)
        hop_line_move_on(turn, &self.line);
}
