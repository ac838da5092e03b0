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

/* The script "leak" raises the secret as a fault, which no operation declares. */
static hop_status keep(hop_ctx *ctx, const Probe__Secret *secret) {
    if (strcmp(secret->script, "leak") == 0)
        return hop_fault(ctx, &secret->base);
    Probe__Job job = PROBE__JOB__INIT;
    job.label = secret->label;
    job.script = secret->script;
    return probe_run(ctx, &job);
}

static hop_status tally(hop_ctx *ctx, const Probe__Count *count) {
    return hop_reject(ctx, "%u is too many", count->count);
}

HOP_COMPONENT(vault, .service = PROBE_VAULT_SERVICE(.keep = keep, .tally = tally));

/* It does the failed job's label as a script, and decides by its error. */
static hop_status decide(hop_ctx *ctx, const Twohop__FailedEvent *event) {
    hop_log(ctx, HOP_LOG_INFO, "told of %s: %s in %s, a %s", event->id, event->reason,
            event->component, event->payload_type);
    Probe__Job *failed = probe__job__unpack(NULL, event->payload.len, event->payload.data);
    Probe__Job job = PROBE__JOB__INIT;
    job.script = hop_strdup(ctx, failed == NULL ? "" : failed->label);
    probe__job__free_unpacked(failed, NULL);
    HOP_TRY(probe_run(ctx, &job));

    Twohop__Decision decision = TWOHOP__DECISION__INIT;
    if (strcmp(event->error, "discard") == 0)
        decision.action = TWOHOP__DECISION__ACTION__DISCARD;
    if (strcmp(event->error, "resubmit") == 0)
        decision.action = TWOHOP__DECISION__ACTION__RESUBMIT;
    decision.delay_ms = PROBE_DELAY_MS;
    return probe_triage_decide_reply(ctx, &decision);
}

HOP_COMPONENT(triage, .service = PROBE_TRIAGE_SERVICE(.decide = decide),
              .references = HOP_REFERENCES(&probe_next.base));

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
