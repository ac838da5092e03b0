/* The worker pool: the consumer that runs the engine's deliveries in worker processes. It owns them
 * from dispatch to outcome, so moving one to another worker costs no turn and no sync. */
#pragma once

#include "runtime/base/bounds.h"
#include "runtime/engine/engine.h"
#include "runtime/host/kept_library.h"

#include <poll.h>

typedef struct hop_pool hop_pool;

/* The pool borrows all of these until it is freed. */
typedef struct {
    hop_engine *engine;
    const hop_assembly *assembly;
    const hop_kept_library *library;
    hop_logger logger;
} hop_pool_options;

/* Attaches itself to the engine. */
HOP_NEVER_NULL hop_pool *hop_pool_new(hop_pool_options options);

/* Kills the workers that are left. */
void hop_pool_free(hop_pool *pool);

/* Hands out work, and starts workers for it. Returns when the pool next needs attention, on the
 * steady clock, or HOP_NEVER. */
uint64_t hop_pool_tend(hop_pool *pool);

/* Whether a worker is likely to finish its batch by `time_ns`. */
bool hop_pool_expects_outcomes(const hop_pool *pool, uint64_t time_ns);

/* The pool passes `workers.max` by one for each level of handlers that wait. */
static inline size_t hop_pool_capacity(const hop_assembly *assembly) {
    return assembly->max_workers + HOP_MAX_WAIT_LEVEL;
}

/* Fills in what to wait for, at most two for each of its capacity, and returns how many. */
size_t hop_pool_watch(const hop_pool *pool, struct pollfd *watched);

/* Serves what poll() found among those, and reports outcomes to the engine. */
void hop_pool_serve(hop_pool *pool, const struct pollfd *watched);

/* Deals with the workers that have died. It is called after SIGCHLD. */
void hop_pool_bury(hop_pool *pool);

/* Enforces time-outs, and dismisses spare workers. It follows hop_pool_serve, so that a delivery
 * that ended while the engine was busy is not taken for a late one. */
void hop_pool_enforce_deadlines(hop_pool *pool);

/* Begins no more deliveries but the requests that running ones wait for. Those that run get
 * `grace_ms`, and are then reported as interrupted. */
void hop_pool_stop(hop_pool *pool, uint64_t grace_ms);

/* Whether it has been stopped, and its last worker is gone. */
bool hop_pool_has_stopped(const hop_pool *pool);
