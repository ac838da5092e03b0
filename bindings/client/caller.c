#include "bindings/client/caller.h"

#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"
#include "runtime/base/quantity.h"
#include "runtime/schema/wire_headers.h"

#define FIRST_RESEND_MS 1000
/* The engine is asked to give up this much earlier, so that its word arrives in time. */
#define LONGEST_MARGIN_MS 500
#define MARGINS_PER_TIMEOUT 10

typedef struct {
    hop_connection *connection;
    Twohop__Wire__Request request;
    uint64_t deadline_ms;
    hop_arena *arena;
} calling;

static uint64_t time_until_ms(uint64_t deadline_ms) {
    return deadline_ms - hop_min(deadline_ms, hop_system_steady_ms());
}

static Twohop__Wire__Call *make_call(const hop_remote_call *call, hop_arena *arena) {
    Twohop__Wire__Message *message = hop_arena_message(arena, &twohop__wire__message__descriptor);
    message->export_name = (char *)call->export_name;
    message->operation = (char *)call->operation;
    message->payload = hop_field_of_bytes(call->payload);
    message->headers = hop_headers_to_wire(call->headers, &message->n_headers, arena);
    Twohop__Wire__Call *made = hop_arena_message(arena, &twohop__wire__call__descriptor);
    made->message = message;
    made->only_stores = call->only_stores;
    if (call->idempotency_key != NULL)
        made->idempotency_key = (char *)call->idempotency_key;
    return made;
}

/* It waits for a connection in short steps, so that the time-out which it sends is up to date. */
static bool transmit(calling *self, uint64_t until_ms) {
    do {
        uint64_t left_ms = time_until_ms(self->deadline_ms);
        uint64_t margin_ms = hop_min(left_ms / MARGINS_PER_TIMEOUT, LONGEST_MARGIN_MS);
        self->request.call->timeout_ms = hop_max(left_ms - margin_ms, 1);
        if (hop_connection_send(self->connection, &self->request,
                                hop_min(time_until_ms(until_ms), margin_ms / 2 + 1)))
            return true;
    } while (time_until_ms(until_ms) > 0);
    return false;
}

static hop_answer *answer_in(const Twohop__Wire__Reply *reply, hop_arena *arena) {
    if (reply->kind_case == TWOHOP__WIRE__REPLY__KIND_ANSWER)
        return reply->answer;
    if (reply->kind_case != TWOHOP__WIRE__REPLY__KIND_PROBLEM)
        return hop_answer_failure(arena, HOP_ANSWER(UNAVAILABLE),
                                  "what answers there is not a twohop engine");
    bool may_pass = reply->problem->code == TWOHOP__WIRE__PROBLEM__CODE__TRY_AGAIN;
    return hop_answer_failure(arena, may_pass ? HOP_ANSWER(UNAVAILABLE) : HOP_ANSWER(REFUSED), "%s",
                              reply->problem->text);
}

static hop_answer *await_answer(const calling *self, uint64_t until_ms) {
    for (uint64_t wait_ms; (wait_ms = time_until_ms(until_ms)) > 0;) {
        const Twohop__Wire__Reply *reply =
            hop_connection_receive(self->connection, self->arena, wait_ms);
        if (reply != NULL && reply->tag == self->request.tag)
            return answer_in(reply, self->arena);
    }
    return NULL;
}

static hop_answer *await_and_resend(calling *self) {
    for (uint64_t pause_ms = FIRST_RESEND_MS; time_until_ms(self->deadline_ms) > 0; pause_ms *= 2) {
        hop_answer *answer =
            await_answer(self, hop_min(hop_system_steady_ms() + pause_ms, self->deadline_ms));
        if (answer != NULL || time_until_ms(self->deadline_ms) == 0 ||
            !transmit(self, self->deadline_ms))
            return answer;
    }
    return NULL;
}

hop_answer *hop_connection_call(hop_connection *connection, const hop_remote_call *call,
                                hop_arena *arena, hop_error *error) {
    uint64_t now_ms = hop_system_steady_ms();
    calling self = {connection, TWOHOP__WIRE__REQUEST__INIT, now_ms + call->timeout_ms, arena};
    self.request.tag = hop_connection_new_tag(connection);
    self.request.kind_case = TWOHOP__WIRE__REQUEST__KIND_CALL;
    self.request.call = make_call(call, arena);
    uint64_t connect_timeout_ms = hop_min(call->connect_timeout_ms, call->timeout_ms);
    if (!transmit(&self, now_ms + connect_timeout_ms)) {
        hop_connection_explain_silence(connection, HOP_UNREACHABLE, connect_timeout_ms, "", error);
        return NULL;
    }
    hop_answer *answer = *self.request.call->idempotency_key != '\0'
                             ? await_and_resend(&self)
                             : await_answer(&self, self.deadline_ms);
    return answer != NULL
               ? answer
               : hop_answer_failure(arena, HOP_ANSWER(TIMEOUT), "no answer came within %s",
                                    hop_format_duration(call->timeout_ms).text);
}
