#include "bindings/client/offer.h"

#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"

#define PROBE_AFTER_MS 200
#define TRY_AGAIN_MS 20

static uint64_t time_until_ms(uint64_t deadline_ms) {
    return deadline_ms - hop_min(deadline_ms, hop_system_steady_ms());
}

/* A step under no lease does nothing, and its reply cannot overtake that of an offer. */
static bool probe(hop_connection *connection) {
    Twohop__Wire__Step step = TWOHOP__WIRE__STEP__INIT;
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.tag = hop_connection_new_tag(connection);
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_STEP;
    request.step = &step;
    return hop_connection_send(connection, &request, 0);
}

/* Returns NULL if the reply is late, or will never come. */
static const Twohop__Wire__Reply *await_reply(hop_connection *connection, uint64_t tag,
                                              uint64_t timeout_ms, hop_arena *arena) {
    uint64_t deadline_ms = hop_system_steady_ms() + timeout_ms;
    for (uint64_t left_ms; (left_ms = time_until_ms(deadline_ms)) > 0;) {
        const Twohop__Wire__Reply *reply =
            hop_connection_receive(connection, arena, hop_min(left_ms, PROBE_AFTER_MS));
        if (reply != NULL && reply->tag >= tag)
            return reply->tag == tag ? reply : NULL;
        if (reply == NULL && !probe(connection))
            return NULL;
    }
    return NULL;
}

bool hop_explain_lost_offer(hop_error *error) {
    return hop_error_set(error, HOP_OUTCOME_UNKNOWN,
                         "outcome unknown: the engine has not answered a best-effort message, "
                         "which is never sent twice");
}

bool hop_connection_offer(hop_connection *connection, Twohop__Wire__Message *message,
                          uint64_t timeout_ms, hop_arena *arena, hop_error *error) {
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_OFFER;
    request.offer = message;
    const char *cause = "";
    uint64_t deadline_ms = hop_system_steady_ms() + timeout_ms;
    for (uint64_t left_ms; (left_ms = time_until_ms(deadline_ms)) > 0;) {
        request.tag = hop_connection_new_tag(connection);
        if (!hop_connection_send(connection, &request, left_ms))
            continue;
        const Twohop__Wire__Reply *reply = await_reply(connection, request.tag, timeout_ms, arena);
        if (reply == NULL)
            return hop_explain_lost_offer(error);
        if (reply->kind_case != TWOHOP__WIRE__REPLY__KIND_PROBLEM)
            return true;
        if (reply->problem->code != TWOHOP__WIRE__PROBLEM__CODE__TRY_AGAIN)
            return hop_error_set(error, HOP_INVALID, "%s", reply->problem->text);
        cause = reply->problem->text;
        hop_system_sleep_ms(TRY_AGAIN_MS);
    }
    return hop_connection_explain_silence(connection, HOP_UNREACHABLE, timeout_ms, cause, error);
}
