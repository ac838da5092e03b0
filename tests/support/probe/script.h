/* What a probe component does with a Job. It first logs "ran LABEL DESTINATION#ATTEMPT", with a
 * star if the message is redelivered. Then it does the script's actions, from left to right, until
 * one does not give HOP_OK. An action is a word, and perhaps an argument in brackets:
 *
 *   next(S), next_sync(S), next_async(S)   calls the reference `next` with the script S
 *   later(S)                               the same, queued with a delay of PROBE_DELAY_MS
 *   ask(S), ask_plainly(S)                 calls the reference `query`; logs "answer TEXT"
 *   defer(S), wait                         the same in two steps; waits for the oldest ticket
 *   call_back(S)                           the same with a callback, which does the job's label
 *   tagged(S)                              queues S for `next`, with the header "tag: own"
 *   fleeting(S)                            the same, to expire and be reported to queue.reports
 *   header(NAME)                           logs "header NAME is VALUE"
 *   needs(FILE), requires(FILE)            is unavailable, or fails, unless the file exists
 *   try(S)                                 does S, logs "caught ERROR", and goes on
 *   once(S)                                does S unless the message is redelivered
 *   loop                                   calls `next` with "loop"
 *   fail(TEXT), reject(TEXT), fault(TEXT)  ends the handler in that way
 *   balk(TEXT)                             rejects too, with a format of its own
 *   say(TEXT)                              logs "said TEXT"
 *
 * mishaps.c has the actions that need a worker process, flow.c those of an instance, and sql.c
 * those of a module with `databases`. */
#pragma once

#include "probe.hop.h"

#define PROBE_DELAY_MS 5000

extern const probe_step_ref probe_next;
extern const probe_query_ref probe_query;

typedef struct {
    hop_ticket items[16];
    size_t count;
    size_t waited_count;
} probe_tickets;

typedef struct {
    hop_ctx *ctx;
    const Probe__Job *job;
    char *argument;
    probe_tickets *tickets;
} probe_call;

typedef struct {
    const char *name;
    hop_status (*perform)(const probe_call *call);
} probe_action;

/* Ends with an entry whose name is NULL. */
extern const probe_action probe_mishaps[];
extern const probe_action probe_flow_actions[];
extern const probe_action probe_sql_actions[];

/* Logs "called back with ANSWER", and does the label of the context as a script. */
HOP_MUST_USE hop_status probe_take_answer(hop_ctx *ctx, hop_status status,
                                          const Probe__Answer *answer);

HOP_MUST_USE hop_status probe_run(hop_ctx *ctx, const Probe__Job *job);
