/* One worker of the pool: what it has been given, and which of that it has begun.
 *
 *   starting ─▶ idle ⇄ busy
 *                 │      │
 *              leaving  doomed      Each state ends when the process does.
 */
#pragma once

#include "runtime/host/job.h"
#include "runtime/host/lane.h"
#include "runtime/host/process.h"

typedef enum {
    HOP_WORKER_STARTING,
    HOP_WORKER_IDLE,
    HOP_WORKER_BUSY,
    HOP_WORKER_LEAVING, /* It has been asked to end. */
    HOP_WORKER_DOOMED,  /* It has been sent a signal, for the reason in `doom`. */
} hop_worker_state;

#define HOP_SHARED SIZE_MAX

typedef enum { HOP_DOOM_NONE, HOP_DOOM_TIMEOUT, HOP_DOOM_GARBAGE, HOP_DOOM_SHUTDOWN } hop_doom;

typedef struct {
    hop_process process;
    hop_worker_state state;
    uint64_t state_since_ns;
    hop_doom doom;
    uint64_t kill_at_ns; /* HOP_NEVER unless it is starting, leaving or doomed. */
    char build[48];
    uint64_t delivery_count;
    bool *is_open; /* For each component, whether a trial has opened it here. */
    bool has_worked;
    size_t owner; /* Once it has: the isolated component that it belongs to, or HOP_SHARED. */

    /* While it is occupied: by the deliveries of `lane`, or else by a trial of `component`. */
    bool is_occupied;
    hop_lane *lane;
    hop_lane *opens_for; /* The lane that waits for the trial, if any. */
    size_t component;
    uint64_t timeout_ms;
    bool is_asking; /* Its first job waits for the engine's response. */
    hop_jobs jobs;  /* Those without an outcome. Only the first can be running. */
    uint64_t next_ticket;
    uint64_t first_since_ns; /* The first job cannot have begun much before this. */
} hop_worker;

void hop_worker_enter(hop_worker *worker, hop_worker_state state, uint64_t now_ns);

/* Sends jobs to an idle worker, which is then busy. */
void hop_worker_give(hop_worker *worker, hop_jobs jobs, uint64_t now_ns);

/* Answers the question of its first job. */
void hop_worker_respond(hop_worker *worker, const hop_answer *answer);

/* Returns the jobs that it has not claimed, which it now never will. */
hop_jobs hop_worker_take_back(hop_worker *worker);

/* Whether it has claimed its first job. */
bool hop_worker_has_begun(const hop_worker *worker);

/* When its first job runs out of time. */
uint64_t hop_worker_deadline_ns(const hop_worker *worker);

/* Asks an idle worker to close its components and end, and allows it `grace_ms` for that. */
void hop_worker_dismiss(hop_worker *worker, uint64_t grace_ms, uint64_t now_ns);

/* Kills it. At a time-out it first gets a moment to leave a backtrace. */
void hop_worker_doom(hop_worker *worker, hop_doom doom, uint64_t now_ns);

/* The outcome of the first job of a worker that has died with it, in `arena`. `ending` is what
 * hop_process_reap said. */
HOP_NEVER_NULL hop_outcome *hop_worker_last_outcome(const hop_worker *worker, const char *ending,
                                                    hop_arena *arena);

/* For one whose process has been reaped. */
void hop_worker_free(hop_worker *worker);
