/* What the pool holds, for its parts: pool.c, pool_dispatch.c, pool_watchdog.c, pool_reports.c. */
#pragma once

#include "runtime/host/openings.h"
#include "runtime/host/pool.h"
#include "runtime/host/worker.h"

struct hop_pool {
    hop_engine *engine;
    const hop_assembly *assembly;
    const hop_kept_library *library;
    hop_logger logger;
    hop_buffer plan_frame;
    size_t core_count;
    uint64_t now_ns; /* As of the last call into the pool. */

    hop_lane *lanes;        /* One for each destination. */
    size_t *running_counts; /* The workers that are occupied by each component's deliveries. */
    hop_openings *openings;

    hop_worker *workers; /* Oldest first. */
    size_t worker_count;

    /* Workers that cannot start, or die with no message to blame, are replaced with backoff. */
    uint64_t setback_count;
    uint64_t start_not_before_ns;
    hop_error start_error;

    uint64_t stop_deadline_ns; /* HOP_NEVER until the pool is stopped. */
};

static inline bool hop_pool_is_stopping(const hop_pool *pool) {
    return pool->stop_deadline_ns != HOP_NEVER;
}

/* pool.c */
size_t hop_pool_asking_count(const hop_pool *pool);
/* Whether it is stopping, and no handler that is still running may need another worker. */
bool hop_pool_is_winding_down(const hop_pool *pool);
size_t hop_pool_count(const hop_pool *pool, hop_worker_state state);
void hop_pool_start_worker(hop_pool *pool);
/* Logs `error`, shows it in the status, and delays the next start of a worker. */
void hop_pool_set_back(hop_pool *pool, const hop_error *error);

/* pool_watchdog.c: does what is due for one worker; and says when that next is, or HOP_NEVER. */
void hop_watchdog_check(hop_pool *pool, hop_worker *worker);
uint64_t hop_watchdog_next_ns(const hop_pool *pool, const hop_worker *worker);

/* pool_watchdog.c: asks a worker that has no job to end. */
void hop_pool_dismiss(hop_pool *pool, hop_worker *worker);

/* pool_dispatch.c: returns when it next has something to do, or HOP_NEVER. */
uint64_t hop_pool_dispatch(hop_pool *pool);
/* pool_dispatch.c: whether the worker can run the lane's deliveries with no trial first. */
bool hop_pool_is_ready(const hop_pool *pool, const hop_worker *worker, const hop_lane *lane);

/* pool_dispatch.c: returns what the worker has not begun to its lane. */
void hop_pool_take_back(hop_pool *pool, hop_worker *worker);
/* pool_dispatch.c: frees the place of a worker that has no job left. */
void hop_pool_release_if_done(hop_pool *pool, hop_worker *worker);
