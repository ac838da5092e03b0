/* What the passing of time does to a worker. */
#include "runtime/host/pool_state.h"

#define IDLE_LIFETIME_NS (5000 * HOP_NS_PER_MS)
#define LEAST_CLOSING_TIME_MS 1000

static bool is_spare(const hop_pool *pool) {
    size_t ending_count =
        hop_pool_count(pool, HOP_WORKER_LEAVING) + hop_pool_count(pool, HOP_WORKER_DOOMED);
    return pool->worker_count - ending_count > pool->assembly->min_workers;
}

static uint64_t dismissal_ns(const hop_pool *pool, const hop_worker *worker) {
    bool is_cut_off = worker->process.report_pipe < 0 || worker->process.command_pipe < 0;
    if (hop_pool_is_winding_down(pool) || is_cut_off)
        return 0;
    return is_spare(pool) ? worker->state_since_ns + IDLE_LIFETIME_NS : HOP_NEVER;
}

static uint64_t sharing_ns(const hop_worker *worker) {
    return worker->jobs.count > 1 ? worker->state_since_ns + HOP_OVERDUE_BATCH_NS : HOP_NEVER;
}

/* The first job stays, so that each batch makes progress however slowly it reaches the worker. */
static void share_out(hop_pool *pool, hop_worker *worker) {
    if (hop_worker_has_begun(worker)) {
        hop_lane_measure(worker->lane, pool->now_ns - worker->first_since_ns);
        hop_pool_take_back(pool, worker);
    }
    worker->state_since_ns = pool->now_ns;
}

/* With the rest taken back, the signal can hit no later delivery. But the one that was late may
 * have just ended, and the next begun, so the time is looked at again. */
static void time_out(hop_pool *pool, hop_worker *worker) {
    hop_pool_take_back(pool, worker);
    if (hop_worker_deadline_ns(worker) <= pool->now_ns)
        hop_worker_doom(worker, HOP_DOOM_TIMEOUT, pool->now_ns);
}

static void check_busy(hop_pool *pool, hop_worker *worker) {
    if (hop_pool_is_winding_down(pool) || (hop_pool_is_stopping(pool) && worker->jobs.count > 1))
        hop_pool_take_back(pool, worker);
    if (worker->state != HOP_WORKER_BUSY)
        return;
    if (pool->stop_deadline_ns <= pool->now_ns)
        hop_worker_doom(worker, HOP_DOOM_SHUTDOWN, pool->now_ns);
    else if (hop_worker_deadline_ns(worker) <= pool->now_ns)
        time_out(pool, worker);
    else if (sharing_ns(worker) <= pool->now_ns)
        share_out(pool, worker);
}

void hop_pool_dismiss(hop_pool *pool, hop_worker *worker) {
    hop_worker_dismiss(worker, hop_max(pool->assembly->shutdown_grace_ms, LEAST_CLOSING_TIME_MS),
                       pool->now_ns);
}

void hop_watchdog_check(hop_pool *pool, hop_worker *worker) {
    if (worker->state == HOP_WORKER_BUSY)
        check_busy(pool, worker);
    if (worker->state == HOP_WORKER_STARTING && hop_pool_is_winding_down(pool))
        hop_worker_doom(worker, HOP_DOOM_SHUTDOWN, pool->now_ns);
    if (worker->state == HOP_WORKER_IDLE && dismissal_ns(pool, worker) <= pool->now_ns)
        hop_pool_dismiss(pool, worker);
    if (worker->kill_at_ns <= pool->now_ns) {
        kill(worker->process.pid, SIGKILL);
        worker->kill_at_ns = HOP_NEVER;
    }
}

uint64_t hop_watchdog_next_ns(const hop_pool *pool, const hop_worker *worker) {
    if (worker->state == HOP_WORKER_IDLE)
        return dismissal_ns(pool, worker);
    if (worker->state != HOP_WORKER_BUSY)
        return worker->kill_at_ns;
    uint64_t deadline_ns = hop_min(hop_worker_deadline_ns(worker), pool->stop_deadline_ns);
    return hop_min(deadline_ns, sharing_ns(worker));
}
