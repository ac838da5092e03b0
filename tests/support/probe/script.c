#include "script.h"

#include <string.h>
#include <unistd.h>

const probe_step_ref probe_next = PROBE_STEP_REF("next");
const probe_query_ref probe_query = PROBE_QUERY_REF("query");

static hop_status run_script(hop_ctx *ctx, const Probe__Job *job, const char *script);

static Probe__Job child_of(const probe_call *call) {
    Probe__Job child = *call->job;
    child.script = call->argument;
    return child;
}

static hop_status next(const probe_call *call) {
    Probe__Job child = child_of(call);
    return probe_step_run(call->ctx, &probe_next, &child);
}

static hop_status next_sync(const probe_call *call) {
    Probe__Job child = child_of(call);
    return probe_step_run_sync(call->ctx, &probe_next, &child);
}

/* It then spoils what it has sent, which twohop must have copied. */
static hop_status next_async(const probe_call *call) {
    Probe__Job child = child_of(call);
    HOP_TRY(probe_step_run_async(call->ctx, &probe_next, &child, NULL));
    memset(call->argument, '?', strlen(call->argument));
    return HOP_OK;
}

static hop_status later(const probe_call *call) {
    Probe__Job child = child_of(call);
    return probe_step_run_async(call->ctx, &probe_next, &child,
                                HOP_SEND(.delay_ms = PROBE_DELAY_MS));
}

static hop_status loop(const probe_call *call) {
    return run_script(call->ctx, call->job, "next(loop)");
}

static hop_status ask(const probe_call *call) {
    Probe__Job child = child_of(call);
    Probe__Answer *answer = NULL;
    HOP_TRY(probe_query_ask(call->ctx, &probe_query, &child, &answer));
    hop_log(call->ctx, HOP_LOG_INFO, "answer %s", answer->note->text);
    return HOP_OK;
}

static hop_status ask_plainly(const probe_call *call) {
    Probe__Job child = child_of(call);
    Probe__Answer *answer = NULL;
    return probe_query_ask_plainly(call->ctx, &probe_query, &child, &answer);
}

static hop_status defer(const probe_call *call) {
    Probe__Job child = child_of(call);
    hop_ticket *ticket = &call->tickets->items[call->tickets->count++];
    return probe_query_ask_defer(call->ctx, &probe_query, &child, ticket);
}

static hop_status wait(const probe_call *call) {
    Probe__Answer *answer = NULL;
    hop_ticket ticket = call->tickets->items[call->tickets->waited_count++];
    HOP_TRY(probe_query_ask_wait(call->ctx, ticket, &answer));
    hop_log(call->ctx, HOP_LOG_INFO, "answer %s", answer->note->text);
    return HOP_OK;
}

static hop_status call_back(const probe_call *call) {
    Probe__Job child = child_of(call);
    return probe_query_ask_with_callback(call->ctx, &probe_query, &child,
                                         HOP_SEND(.context = &call->job->base));
}

hop_status probe_take_answer(hop_ctx *ctx, hop_status status, const Probe__Answer *answer) {
    const Probe__Job *job = hop_context(ctx, &probe__job__descriptor);
    hop_log(ctx, HOP_LOG_INFO, "called back with %s",
            status == HOP_OK ? answer->note->text : hop_caught_error(ctx));
    return run_script(ctx, job, job->label);
}

static hop_status tagged(const probe_call *call) {
    Probe__Job child = child_of(call);
    return probe_step_run_async(call->ctx, &probe_next, &child,
                                HOP_SEND(.headers = HOP_HEADERS("Tag", "own")));
}

static hop_status fleeting(const probe_call *call) {
    Probe__Job child = child_of(call);
    return probe_step_run_async(call->ctx, &probe_next, &child,
                                HOP_SEND(.expires_ms = PROBE_DELAY_MS, .report = true,
                                         .reply_to = "queue.reports", .correlation_id = "mine"));
}

static hop_status header(const probe_call *call) {
    const char *value = hop_header(call->ctx, call->argument);
    hop_log(call->ctx, HOP_LOG_INFO, "header %s is %s", call->argument,
            value == NULL ? "absent" : value);
    return HOP_OK;
}

static hop_status needs_file(const probe_call *call) {
    return access(call->argument, F_OK) == 0 ? HOP_OK : hop_unavailable(call->ctx, "it is down");
}

static hop_status requires_file(const probe_call *call) {
    return access(call->argument, F_OK) == 0 ? HOP_OK : hop_fail(call->ctx, "it is broken");
}

static hop_status try_script(const probe_call *call) {
    if (run_script(call->ctx, call->job, call->argument) == HOP_OK)
        return HOP_OK;

    const Probe__Refusal *refusal = hop_caught_fault(call->ctx, &probe__refusal__descriptor);
    if (refusal != NULL)
        hop_log(call->ctx, HOP_LOG_INFO, "caught refusal %s", refusal->note->text);
    else
        hop_log(call->ctx, HOP_LOG_INFO, "caught %s", hop_caught_error(call->ctx));
    return HOP_OK;
}

static hop_status once(const probe_call *call) {
    return hop_redelivered(call->ctx) ? HOP_OK : run_script(call->ctx, call->job, call->argument);
}

static hop_status fail(const probe_call *call) {
    return hop_fail(call->ctx, "%s", call->argument);
}

static hop_status reject(const probe_call *call) {
    return hop_reject(call->ctx, "%s", call->argument);
}

static hop_status balk(const probe_call *call) {
    return hop_reject(call->ctx, "%s is too much", call->argument);
}

static hop_status fault(const probe_call *call) {
    Probe__Note note = PROBE__NOTE__INIT;
    note.text = call->argument;
    Probe__Refusal refusal = PROBE__REFUSAL__INIT;
    refusal.note = &note;

    hop_status status = hop_fault(call->ctx, &refusal.base);
    memset(call->argument, '?', strlen(call->argument));
    return status;
}

static hop_status say(const probe_call *call) {
    hop_log(call->ctx, HOP_LOG_INFO, "said %s", call->argument);
    return HOP_OK;
}

static const probe_action actions[] = {
    {"next", next},
    {"next_sync", next_sync},
    {"next_async", next_async},
    {"later", later},
    {"loop", loop},
    {"ask", ask},
    {"ask_plainly", ask_plainly},
    {"defer", defer},
    {"wait", wait},
    {"call_back", call_back},
    {"tagged", tagged},
    {"fleeting", fleeting},
    {"header", header},
    {"needs", needs_file},
    {"requires", requires_file},
    {"try", try_script},
    {"once", once},
    {"fail", fail},
    {"reject", reject},
    {"balk", balk},
    {"fault", fault},
    {"say", say},
    {0},
};

static const probe_action *const tables[] = {actions, probe_mishaps, probe_flow_actions,
#ifdef PROBE_HAS_SQL
                                             probe_sql_actions,
#endif
                                             NULL};

static const probe_action *find_action(const char *name) {
    for (const probe_action *const *table = tables; *table != NULL; table++)
        for (const probe_action *action = *table; action->name != NULL; action++)
            if (strcmp(action->name, name) == 0)
                return action;
    return NULL;
}

static char *copy_part(hop_ctx *ctx, const char *text, size_t length) {
    return hop_sprintf(ctx, "%.*s", (int)length, text);
}

/* Moves `*rest` past the brackets that it starts with, if any. */
static char *read_argument(hop_ctx *ctx, const char **rest) {
    const char *start = *rest;
    if (*start != '(')
        return copy_part(ctx, start, 0);

    int depth = 0;
    do {
        depth += (**rest == '(') - (**rest == ')');
        (*rest)++;
    } while (depth > 0 && **rest != '\0');
    return copy_part(ctx, start + 1, (size_t)(*rest - start) - (depth == 0 ? 2 : 1));
}

static hop_status run_script(hop_ctx *ctx, const Probe__Job *job, const char *script) {
    probe_tickets tickets = {0};
    for (script += strspn(script, " "); *script != '\0'; script += strspn(script, " ")) {
        const char *name = copy_part(ctx, script, strcspn(script, " ("));
        script += strlen(name);
        probe_call call = {
            .ctx = ctx, .job = job, .argument = read_argument(ctx, &script), .tickets = &tickets};

        const probe_action *action = find_action(name);
        if (action == NULL)
            return hop_reject(ctx, "the script has no action \"%s\"", name);
        HOP_TRY(action->perform(&call));
    }
    return HOP_OK;
}

hop_status probe_run(hop_ctx *ctx, const Probe__Job *job) {
    hop_log(ctx, HOP_LOG_INFO, "ran %s %s#%u%s", job->label, hop_destination(ctx), hop_attempt(ctx),
            hop_redelivered(ctx) ? "*" : "");
    return run_script(ctx, job, job->script);
}
