/* A replay: one delivery that runs in a real container, with no engine and nothing outside. */
#pragma once

#include "components/container/unit.h"

typedef struct {
    uint64_t fingerprint;
    uint64_t occurrence;
    const Twohop__Worker__Send *send;
} hop_replayed_request;

typedef struct {
    const Twohop__Worker__Replay *order;
    hop_container *container;
    hop_replayed_request *requests; /* So far, for the handler that waits for one later. */
    size_t request_count;
    hop_arena arena;
} hop_replay;

/* outside.c: the container's hooks. Each says what it would have done, and does none of it. */
const hop_answer *hop_replay_ask(void *self, const Twohop__Worker__Question *question,
                                 hop_arena *arena);
hop_answer *hop_replay_call_import(void *self, const hop_ctx *ctx, const hop_import_call *call);
const hop_database_library *hop_replay_refuse_databases(hop_error *error);

/* account.c: an operation of a target, or NULL if no code of the module knows its service. */
const hop_operation *hop_replay_find_operation(const hop_container *container, uint32_t target,
                                               const char *name);

/* account.c: each prints to standard output, with sensitive fields masked. */
void hop_replay_tell_log(void *self, const Twohop__Worker__LogLine *line);
/* `verb` is such as "would send". */
void hop_replay_tell_send(hop_replay *replay, const char *verb, const Twohop__Worker__Send *send);
void hop_replay_tell_outcome(hop_replay *replay, const hop_delivery *delivery,
                             const Twohop__Worker__Outcome *outcome);
