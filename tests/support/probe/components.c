/* The probe's implementations. They differ in their service and in the references that they have.
 */
#include "script.h"

#include <string.h>
#include <unistd.h>

HOP_COMPONENT(leaf, .service = PROBE_STEP_SERVICE(.run = probe_run));

HOP_COMPONENT(relay, .service = PROBE_STEP_SERVICE(.run = probe_run),
              .references = HOP_REFERENCES(&probe_next.base));

HOP_COMPONENT(asker, .service = PROBE_STEP_SERVICE(.run = probe_run),
              .references = HOP_REFERENCES(&probe_query.base),
              .callbacks = HOP_CALLBACKS(PROBE_QUERY_ASK_CALLBACK(&probe_query,
                                                                  probe_take_answer)));

/* The answer lies on the stack, and is spoilt before the caller reads it. */
static hop_status answer(hop_ctx *ctx, const Probe__Job *job) {
    HOP_TRY(probe_run(ctx, job));

    char text[] = "forty-two";
    Probe__Note note = PROBE__NOTE__INIT;
    note.text = text;
    Probe__Answer result = PROBE__ANSWER__INIT;
    result.note = &note;

    hop_status status = probe_query_ask_reply(ctx, &result);
    memset(text, '?', strlen(text));
    return status;
}

/* AskPlainly forgets its answer. */
HOP_COMPONENT(oracle, .service = PROBE_QUERY_SERVICE(.ask = answer, .ask_plainly = probe_run),
              .references = HOP_REFERENCES(&probe_next.base, &probe_query.base));

HOP_COMPONENT(answerer, .service = PROBE_QUERY_SERVICE(.ask = answer, .ask_plainly = probe_run));

HOP_COMPONENT(middleman, .service = PROBE_QUERY_SERVICE(.ask = answer, .ask_plainly = probe_run),
              .references = HOP_REFERENCES(&probe_query.base));

HOP_COMPONENT(announcer, .service = PROBE_QUERY_SERVICE(.ask = answer, .ask_plainly = probe_run),
              .references = HOP_REFERENCES(&probe_next.base));

HOP_COMPONENT(unfinished, .service = PROBE_QUERY_SERVICE(.ask = answer));

static hop_status open_gate(hop_ctx *ctx, void **self) {
    const Probe__GateProperties *properties = hop_properties(ctx);
    usleep(properties->opening_ms * 1000);
    if ((properties->takes_key ? unlink(properties->key) : access(properties->key, F_OK)) != 0)
        return hop_fail(ctx, "the gate is locked");

    *self = hop_sprintf(ctx, "%u wide", properties->width);
    return HOP_OK;
}

static hop_status pass_gate(hop_ctx *ctx, const Probe__Job *job) {
    hop_log(ctx, HOP_LOG_INFO, "gate %s", (const char *)hop_self(ctx));
    return probe_run(ctx, job);
}

HOP_COMPONENT(gate, .service = PROBE_STEP_SERVICE(.run = pass_gate), .open = open_gate,
              .properties = &probe__gate_properties__descriptor);
