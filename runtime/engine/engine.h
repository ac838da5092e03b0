/* The engine: all of a module's durable behaviour, with no system call of its own. Its host feeds
 * it outcomes and tasks, and calls hop_engine_turn, which applies them in one transaction. Only
 * after that has committed does anybody hear of it: tasks finish, deliveries leave, lines are
 * logged. */
#pragma once

#include "runtime/assembly/assembly.h"
#include "runtime/base/clock.h"
#include "runtime/base/log.h"
#include "runtime/engine/consumer.h"
#include "runtime/engine/reloads.h"
#include "runtime/store/store.h"

typedef struct hop_engine hop_engine;
typedef struct hop_turn hop_turn;

/* The engine borrows all of these until it is closed. */
typedef struct {
    hop_store *store;
    /* NULL opens a stopped module, for the admin service alone. */
    const hop_assembly *assembly;
    hop_clock clock;
    hop_logger logger;
    uint64_t seed;
    /* If set, the name of an operator, who has every destination paused before any delivery. */
    const char *paused_by;
    /* It starts although the assembly cannot read all that is stored. See eviction.h. */
    bool is_forced;
    hop_reloads *reloads; /* NULL if its host cannot reload. */
} hop_engine_options;

/* A request from outside, which its owner embeds in a larger struct. */
typedef struct hop_task hop_task;
struct hop_task {
    /* Works on the turn's transaction. It validates before it writes: a refusal is an answer. If
     * the commit fails, it is called once more, in a transaction of its own. What it stores has to
     * last until hop_engine_turn returns. */
    void (*apply)(hop_task *task, hop_turn *turn);
    /* Called once, after the commit. `failure` is NULL unless nothing of the turn was stored. What
     * `apply` took from the turn's arena is still there. */
    void (*finish)(hop_task *task, const hop_error *failure);
    hop_task *next;
};

/* Brings the store into line with the assembly. Refuses a store that is not this module's. */
HOP_MUST_USE hop_engine *hop_engine_open(hop_engine_options options, hop_error *error);

/* Takes NULL. It writes nothing, so to the store it is the same as a crash. No task may wait. */
void hop_engine_close(hop_engine *engine);

/* Starts delivering. */
void hop_engine_attach(hop_engine *engine, hop_consumer consumer);

/* The task is applied and finished in the next turn. */
void hop_engine_submit(hop_engine *engine, hop_task *task);

/* Where an outcome is to be built or unpacked. Each turn empties it. */
hop_arena *hop_engine_inbox(hop_engine *engine);

/* Ends a delivery, in the next turn that commits. `outcome` is in the inbox and is not trusted. It
 * is ignored unless it is the first for the token of a current dispatch. */
void hop_engine_report(hop_engine *engine, const hop_outcome *outcome);

/* Passes on a question of a running delivery, which is in the inbox and is not trusted. The
 * consumer gets a response unless the delivery ends first. */
void hop_engine_ask(hop_engine *engine, const hop_question *question);

/* Keeps a monitoring event of a worker, which is in the inbox and is not trusted, if the next turn
 * commits. */
void hop_engine_observe(hop_engine *engine, Twohop__Monitoring__Observation *observation);

/* Returns how long the host may wait for input before the next turn: 0 or more, or HOP_NEVER. */
uint64_t hop_engine_turn(hop_engine *engine);

/* Whether a call of an export awaits its answer. */
bool hop_engine_has_callers(const hop_engine *engine);

/* Makes no more deliveries, but of requests that running handlers wait for. Outcomes and tasks are
 * still applied. */
void hop_engine_drain(hop_engine *engine);

/* The last step of an orderly stop, once every delivery that began has been reported. The others
 * will not count as redelivered. Callers that still wait are answered. */
HOP_MUST_USE bool hop_engine_stop(hop_engine *engine, hop_error *error);
