/* The probe's instances, and the actions that only they can do:
 *
 *   note(TEXT)        adds the text to the notes in the state; logs "KEY has NOTES"
 *   hide(TEXT)        keeps the text in a sensitive field of the state
 *   hoard             adds 4000 dots to the notes
 *   alarm(S)          sets the timer "alarm", which does S after PROBE_DELAY_MS
 *   remind(S)         the same, with no name
 *   cancel, complete  withdraws the alarm; ends the instance
 *   doom(TEXT)        suspends it for good
 *   peek(KEY)         waits for the instance with that key, which then does the job's note
 *   key               logs "key is KEY" */
#include "script.h"

#include <string.h>

#define HOARD_SIZE 4000

static const probe_flow_ref self = PROBE_FLOW_REF("self");

static hop_status add_to_notes(hop_ctx *ctx, const char *text) {
    Probe__Memory unkept = PROBE__MEMORY__INIT;
    Probe__Memory *memory = hop_state(ctx) == NULL ? &unkept : hop_state(ctx);
    memory->notes = hop_sprintf(ctx, "%s%s", memory->notes, text);
    HOP_TRY(hop_set_state(ctx, &memory->base));
    hop_log(ctx, HOP_LOG_INFO, "%s has %s", hop_key(ctx), memory->notes);
    return HOP_OK;
}

static hop_status note(const probe_call *call) {
    return add_to_notes(call->ctx, call->argument);
}

static hop_status hoard(const probe_call *call) {
    return add_to_notes(call->ctx, memset(hop_alloc(call->ctx, HOARD_SIZE + 1), '.', HOARD_SIZE));
}

static hop_status hide(const probe_call *call) {
    Probe__Memory *memory = hop_state(call->ctx);
    memory->pin = call->argument;
    return hop_set_state(call->ctx, &memory->base);
}

static hop_status set_timer(const probe_call *call, const char *name) {
    Probe__Job job = PROBE__JOB__INIT;
    job.script = call->argument;
    return probe_flow_wake_async(call->ctx, &self, &job,
                                 HOP_SEND(.delay_ms = PROBE_DELAY_MS, .name = name));
}

static hop_status set_alarm(const probe_call *call) {
    return set_timer(call, "alarm");
}

static hop_status remind(const probe_call *call) {
    return set_timer(call, NULL);
}

static hop_status cancel(const probe_call *call) {
    return hop_cancel(call->ctx, "alarm");
}

static hop_status complete(const probe_call *call) {
    return hop_complete(call->ctx);
}

static hop_status abort_instance(const probe_call *call) {
    return hop_abort(call->ctx, "%s", call->argument);
}

static hop_status peek(const probe_call *call) {
    Probe__Job job = PROBE__JOB__INIT;
    job.label = call->argument;
    job.script = call->job->note == NULL ? "" : call->job->note->text;
    Probe__Answer *answer = NULL;
    HOP_TRY(probe_flow_peek(call->ctx, &self, &job, &answer));
    hop_log(call->ctx, HOP_LOG_INFO, "peeked %s", answer->note->text);
    return HOP_OK;
}

static hop_status tell_key(const probe_call *call) {
    const char *key = hop_key(call->ctx);
    hop_log(call->ctx, HOP_LOG_INFO, "key is %s", key == NULL ? "absent" : key);
    return HOP_OK;
}

const probe_action probe_flow_actions[] = {
    {"note", note},
    {"hoard", hoard},
    {"hide", hide},
    {"alarm", set_alarm},
    {"remind", remind},
    {"cancel", cancel},
    {"complete", complete},
    {"doom", abort_instance},
    {"peek", peek},
    {"key", tell_key},
    {0},
};

static hop_status answer_with_notes(hop_ctx *ctx, const Probe__Job *job) {
    HOP_TRY(probe_run(ctx, job));
    Probe__Note notes = PROBE__NOTE__INIT;
    notes.text = ((const Probe__Memory *)hop_state(ctx))->notes;
    Probe__Answer answer = PROBE__ANSWER__INIT;
    answer.note = &notes;
    return probe_flow_peek_reply(ctx, &answer);
}

static hop_status take_stray(hop_ctx *ctx, const Twohop__FailedEvent *event) {
    hop_log(ctx, HOP_LOG_INFO, "stray %s of key %s, %s, with%s state", event->operation,
            hop_key(ctx), event->reason, hop_state(ctx) == NULL ? "out" : "");
    return HOP_OK;
}

/* Whatever the answer, the instance notes an exclamation mark. */
static hop_status note_answer(hop_ctx *ctx, hop_status status, const Probe__Answer *answer) {
    (void)status;
    (void)answer;
    return add_to_notes(ctx, "!");
}

#define FLOW_SERVICE                                                                               \
    PROBE_FLOW_SERVICE(.begin = probe_run, .go = probe_run, .wake = probe_run,                     \
                       .peek = answer_with_notes, .stray = take_stray)

HOP_COMPONENT(flow, .service = FLOW_SERVICE, .state = &probe__memory__descriptor,
              .references = HOP_REFERENCES(&self.base));

HOP_COMPONENT(asking_flow, .service = FLOW_SERVICE, .state = &probe__memory__descriptor,
              .references = HOP_REFERENCES(&self.base, &probe_query.base),
              .callbacks = HOP_CALLBACKS(PROBE_QUERY_ASK_CALLBACK(&probe_query, note_answer)));

/* A later build of `flow`, as it were, whose state has a number where the notes were. */
HOP_COMPONENT(changed_flow, .service = FLOW_SERVICE, .state = &probe__count__descriptor,
              .references = HOP_REFERENCES(&self.base));
