#include "runtime/engine/questions.h"

#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/engine/answers.h"
#include "runtime/engine/deadlock.h"
#include "runtime/engine/outcome.h"
#include "runtime/engine/sorting.h"
#include "runtime/engine/steps.h"
#include "runtime/engine/urgency.h"

#include <stdlib.h>

/* Returns NULL once the delivery has ended. */
static hop_dispatch *find_running(const hop_engine *engine, uint64_t token) {
    hop_dispatch *dispatch = hop_dispatches_find(&engine->dispatches, token);
    return dispatch == NULL || dispatch->is_reported ? NULL : dispatch;
}

static void respond(hop_waiter *waiter, const hop_answer *answer) {
    hop_inquiry *self = (hop_inquiry *)waiter;
    hop_engine *engine = waiter->engine;
    hop_inquiry **place = &engine->inquiries;
    while (*place != NULL && *place != self)
        place = &(*place)->next;
    if (*place != NULL)
        *place = self->next;

    hop_dispatch *dispatch = find_running(engine, self->token);
    if (dispatch != NULL && answer != NULL) {
        dispatch->is_asking = false;
        engine->consumer.operations->respond(engine->consumer.self, self->token, answer);
    }
    free(self);
}

static void send_once(hop_turn *turn, const hop_dispatch *asker, hop_asking asking,
                      const Twohop__Worker__Send *send) {
    uint64_t ignored = 0;
    if (hop_asked_find(turn->transaction, asking, &ignored))
        return;
    if (hop_line_id_is_set(asker->line))
        hop_step_send_early(turn, asker, send);
    else
        hop_send_commit(turn, send);
    hop_asked_save(turn->transaction, asking, 0);
}

static hop_placing place(hop_turn *turn, hop_asking asking, const hop_question *question,
                         uint32_t level) {
    if (question->send == NULL)
        return hop_request_claim(turn, asking);
    hop_parcel parcel = hop_parcel_of_send(question->send);
    parcel.level = level;
    return hop_request_place(turn, &asking, hop_internal_listener(turn->engine, question->target),
                             parcel);
}

static hop_line_id line_of(hop_turn *turn, const hop_listener *target, hop_placing placing) {
    const hop_message *request =
        target->destination->ordering == NULL
            ? NULL
            : hop_queue_at(target->queue, turn->transaction, placing.position);
    hop_downfall ignored;
    const char *key = request == NULL ? NULL : hop_key_of_message(target, turn, request, &ignored);
    return key == NULL ? (hop_line_id){0} : hop_line_id_of(target->queue, key);
}

/* Returns the response, or NULL if the handler has to wait for it. */
static const hop_answer *consider(hop_inquiry *self, hop_turn *turn, const hop_dispatch *asker) {
    const hop_question *question = self->question;
    hop_asking asking = {asker->id_number, question->fingerprint, question->occurrence};
    if (!hop_question_is_sound(question, turn->engine->assembly))
        return hop_answer_failure(turn->arena, HOP_ANSWER(EXCEPTION),
                                  "the worker asked what makes no sense. A handler may have "
                                  "damaged its memory");
    if (!question->is_request) {
        send_once(turn, asker, asking, question->send);
        return hop_answer_new(turn->arena);
    }
    if (asker->nesting == HOP_MAX_NESTED_WAITS)
        return hop_answer_failure(turn->arena, HOP_ANSWER(REJECTED),
                                  "waits are nested past the limit of %d. Is there a cycle?",
                                  HOP_MAX_NESTED_WAITS);
    if (asker->level == HOP_MAX_WAIT_LEVEL)
        return hop_answer_failure(turn->arena, HOP_ANSWER(EXCEPTION),
                                  "a chain of waits is past the limit of %d: each handler holds a "
                                  "key that the one before it needs. Call with a callback",
                                  HOP_MAX_WAIT_LEVEL);

    hop_placing placing = place(turn, asking, question, asker->nesting + 1U);
    if (placing.number == 0)
        return hop_answer_failure(turn->arena, HOP_ANSWER(EXCEPTION),
                                  "the store has no record of this request");
    self->waiter.awaited = placing.number;
    self->position = placing.position;
    self->line = line_of(turn, hop_internal_listener(turn->engine, question->target), placing);
    self->level = asker->nesting + 1U;
    return question->wait_ms == 0 ? hop_answer_new(turn->arena) : placing.answer;
}

static void apply(hop_task *task, hop_turn *turn) {
    hop_inquiry *self = (hop_inquiry *)task;
    const hop_dispatch *asker = find_running(turn->engine, self->token);
    self->response = asker == NULL ? hop_answer_new(turn->arena) : consider(self, turn, asker);
}

static void begin_waiting(hop_inquiry *self) {
    hop_engine *engine = self->waiter.engine;
    self->waiter.destination = self->question->target;
    self->waiter.timeout_ms = self->question->wait_ms;
    self->next = engine->inquiries;
    engine->inquiries = self;
    engine->listeners[self->waiter.destination].awaited_tick = 0;
    hop_deadlock_break(self);
    if (self->waiter.complaint == NULL)
        hop_urgency_begin(self);
    hop_waiters_add(&self->waiter);
}

static void finish(hop_task *task, const hop_error *failure) {
    hop_inquiry *self = (hop_inquiry *)task;
    if (failure != NULL)
        respond(&self->waiter, hop_answer_failure(&self->waiter.engine->turn_arena,
                                                  HOP_ANSWER(UNAVAILABLE), "%s", failure->text));
    else if (self->response != NULL)
        respond(&self->waiter, self->response);
    else
        begin_waiting(self);
}

void hop_engine_ask(hop_engine *engine, const hop_question *question) {
    hop_dispatch *dispatch = find_running(engine, question->token);
    if (dispatch == NULL || dispatch->is_asking)
        return;
    dispatch->is_asking = true;
    dispatch->may_have_asked = true;
    hop_inquiry *inquiry = hop_allocate(1, sizeof *inquiry);
    inquiry->waiter =
        (hop_waiter){.task = {.apply = apply, .finish = finish}, .engine = engine, .tell = respond};
    inquiry->token = question->token;
    inquiry->question = question;
    hop_engine_submit(engine, &inquiry->waiter.task);
}

hop_inquiry *hop_inquiry_of(const hop_engine *engine, uint64_t token) {
    hop_inquiry *inquiry = engine->inquiries;
    while (inquiry != NULL && inquiry->token != token)
        inquiry = inquiry->next;
    return inquiry;
}

void hop_inquiry_cancel(hop_engine *engine, uint64_t token) {
    hop_inquiry *inquiry = hop_inquiry_of(engine, token);
    if (inquiry != NULL && hop_waiters_remove(&inquiry->waiter))
        respond(&inquiry->waiter, NULL);
}

size_t hop_inquiries_from(const hop_engine *engine, const hop_listener *listener) {
    size_t count = 0;
    for (const hop_inquiry *inquiry = engine->inquiries; inquiry != NULL; inquiry = inquiry->next) {
        const hop_dispatch *asker = hop_asker_of(inquiry);
        count += asker != NULL && asker->destination == listener->index;
    }
    return count;
}
