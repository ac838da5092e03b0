/* What a probe component does with a Job. It first logs "ran LABEL DESTINATION#ATTEMPT", with a
 * star if the message is redelivered. Then it does the script's actions, from left to right, until
 * one does not give HOP_OK. An action is a word, and perhaps an argument in brackets:
 *
 *   next(S), next_sync(S), next_async(S)   calls the reference `next` with the script S
 *   later(S)                               the same, queued with a delay of PROBE_DELAY_MS
 *   ask(S), ask_plainly(S)                 calls the reference `query`; logs "answer TEXT"
 *   try(S)                                 does S, logs "caught ERROR", and goes on
 *   once(S)                                does S unless the message is redelivered
 *   loop                                   calls `next` with "loop"
 *   fail(TEXT), reject(TEXT), fault(TEXT)  ends the handler in that way
 *   say(TEXT)                              logs "said TEXT"
 *
 * mishaps.c has the actions that need a worker process. */
#pragma once

#include "probe.hop.h"

#define PROBE_DELAY_MS 5000

extern const probe_step_ref probe_next;
extern const probe_query_ref probe_query;

typedef struct {
    hop_ctx *ctx;
    const Probe__Job *job;
    char *argument;
} probe_call;

typedef struct {
    const char *name;
    hop_status (*perform)(const probe_call *call);
} probe_action;

/* Ends with an entry whose name is NULL. */
extern const probe_action probe_mishaps[];

HOP_MUST_USE hop_status probe_run(hop_ctx *ctx, const Probe__Job *job);
