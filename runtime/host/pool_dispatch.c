/* Which work goes to which worker, and when the pool grows. */
#include "runtime/host/pool_state.h"

/* How long quick work waits for a worker before the pool takes the others to be blocked. */
#define PATIENCE_NS (20 * HOP_NS_PER_MS)
#define MOST_STARTING_AT_ONCE 4
#define MOST_RESERVED_WORKERS 3
#define WORKERS_PER_RESERVED_ONE 16

static size_t owner_for(const hop_pool *pool, size_t component) {
    return pool->assembly->components[component].is_isolated ? component : HOP_SHARED;
}

/* The oldest goes first, so that the others fall idle and the pool can shrink. */
static hop_worker *find_idle(const hop_pool *pool, size_t component) {
    for (size_t index = 0; index < pool->worker_count; index++) {
        hop_worker *worker = &pool->workers[index];
        if (worker->state == HOP_WORKER_IDLE &&
            (!worker->has_worked || worker->owner == owner_for(pool, component)))
            return worker;
    }
    return NULL;
}

/* For work that none of the idle workers may do. If the pool is full, one of them gives way. */
static void make_way(hop_pool *pool) {
    size_t settled_count =
        hop_pool_count(pool, HOP_WORKER_IDLE) + hop_pool_count(pool, HOP_WORKER_BUSY);
    if (settled_count < pool->assembly->max_workers)
        return;

    for (size_t index = pool->worker_count; index-- > 0;) {
        if (pool->workers[index].state == HOP_WORKER_IDLE) {
            hop_pool_dismiss(pool, &pool->workers[index]);
            return;
        }
    }
}

/* How many more workers the lanes that have some may take. The rest are kept for lanes with none.
 */
static size_t unreserved_count(const hop_pool *pool) {
    const hop_assembly *assembly = pool->assembly;
    size_t taken_count = 0;
    for (size_t index = 0; index < pool->worker_count; index++)
        taken_count += pool->workers[index].is_occupied;
    size_t unserved_count = 0;
    for (size_t index = 0; index < assembly->destination_count; index++)
        unserved_count += pool->lanes[index].worker_count == 0;
    size_t reserve =
        hop_min(1 + assembly->max_workers / WORKERS_PER_RESERVED_ONE, MOST_RESERVED_WORKERS);
    taken_count += hop_min(reserve, unserved_count);
    return assembly->max_workers - hop_min(assembly->max_workers, taken_count);
}

/* How many more workers the lane could use, and may have. */
static size_t demand_of(const hop_pool *pool, const hop_lane *lane, size_t unreserved) {
    if (lane->waiting.count == 0 || !hop_openings_allow(pool->openings, lane->component))
        return 0;
    size_t allowed = pool->assembly->components[lane->component].concurrency -
                     pool->running_counts[lane->component];
    size_t share = hop_max(unreserved, lane->worker_count == 0 ? 1 : 0);
    return hop_min(lane->waiting.count, hop_min(allowed, share));
}

static bool is_needier(const hop_lane *lane, const hop_lane *other) {
    if (lane->worker_count != other->worker_count)
        return lane->worker_count < other->worker_count;
    return lane->served_ns < other->served_ns;
}

static hop_lane *find_neediest(const hop_pool *pool) {
    size_t unreserved = unreserved_count(pool);
    hop_lane *neediest = NULL;
    for (size_t index = 0; index < pool->assembly->destination_count; index++) {
        hop_lane *lane = &pool->lanes[index];
        if (!lane->is_passed_over && demand_of(pool, lane, unreserved) > 0 &&
            (neediest == NULL || is_needier(lane, neediest)))
            neediest = lane;
    }
    return neediest;
}

static void occupy(hop_pool *pool, hop_worker *worker, hop_lane *lane, size_t component) {
    worker->is_occupied = true;
    worker->has_worked = true;
    worker->owner = owner_for(pool, component);
    worker->lane = lane;
    worker->component = component;
    worker->timeout_ms = pool->assembly->components[component].timeout_ms;
}

static void give_trial(hop_pool *pool, hop_worker *worker, size_t component) {
    occupy(pool, worker, NULL, component);
    hop_openings_set_on_trial(pool->openings, component, true);
    hop_jobs trial = {0};
    hop_jobs_push(&trial, hop_job_of_trial((uint32_t)component, pool->now_ns));
    hop_worker_give(worker, trial, pool->now_ns);
}

static void give_batch(hop_pool *pool, hop_worker *worker, hop_lane *lane) {
    occupy(pool, worker, lane, lane->component);
    lane->worker_count++;
    pool->running_counts[lane->component]++;
    uint64_t most = pool->assembly->max_worker_deliveries - worker->delivery_count;
    hop_worker_give(worker, hop_lane_take_batch(lane, most, pool->now_ns), pool->now_ns);
}

/* One that has only opened a component is kept, or a low limit would let nothing run. */
static bool is_worn_out(const hop_pool *pool, const hop_worker *worker) {
    uint64_t max_memory = pool->assembly->max_worker_memory;
    return worker->delivery_count >= pool->assembly->max_worker_deliveries ||
           (max_memory != UINT64_MAX && worker->delivery_count > 0 &&
            hop_process_memory(&worker->process) > max_memory);
}

void hop_pool_release_if_done(hop_pool *pool, hop_worker *worker) {
    if (!worker->is_occupied || worker->jobs.count > 0)
        return;
    worker->is_occupied = false;
    if (worker->lane == NULL) {
        hop_openings_set_on_trial(pool->openings, worker->component, false);
    } else {
        worker->lane->worker_count--;
        pool->running_counts[worker->component]--;
    }
    if (worker->state == HOP_WORKER_BUSY && is_worn_out(pool, worker))
        hop_pool_dismiss(pool, worker);
    else if (worker->state == HOP_WORKER_BUSY)
        hop_worker_enter(worker, HOP_WORKER_IDLE, pool->now_ns);
}

void hop_pool_take_back(hop_pool *pool, hop_worker *worker) {
    hop_jobs unclaimed = hop_worker_take_back(worker);
    if (worker->lane != NULL)
        hop_jobs_prepend(&worker->lane->waiting, unclaimed);
    else
        hop_jobs_free(&unclaimed);
    hop_pool_release_if_done(pool, worker);
}

static void give_trials(hop_pool *pool) {
    for (;;) {
        uint64_t trial_ns = HOP_NEVER;
        size_t component = hop_openings_next_trial(pool->openings, &trial_ns);
        if (trial_ns > pool->now_ns)
            return;

        hop_worker *worker = find_idle(pool, component);
        if (worker == NULL) {
            make_way(pool);
            return;
        }
        give_trial(pool, worker, component);
    }
}

static void give_batches(hop_pool *pool) {
    for (size_t index = 0; index < pool->assembly->destination_count; index++)
        pool->lanes[index].is_passed_over = false;

    for (hop_lane *lane;
         hop_pool_count(pool, HOP_WORKER_IDLE) > 0 && (lane = find_neediest(pool)) != NULL;) {
        hop_worker *worker = find_idle(pool, lane->component);
        lane->is_passed_over = worker == NULL;
        if (worker == NULL)
            make_way(pool);
        else
            give_batch(pool, worker, lane);
    }
}

/* How many workers are wanted now for the work that has found none. Lowers `next_ns` to when that
 * may change. More workers than cores help only if handlers wait for something. */
static size_t shortage(const hop_pool *pool, uint64_t *next_ns) {
    uint64_t trial_ns = HOP_NEVER;
    hop_openings_next_trial(pool->openings, &trial_ns);
    size_t count = trial_ns <= pool->now_ns ? 1 : 0;
    if (count == 0)
        *next_ns = hop_min(*next_ns, trial_ns);

    size_t unreserved = unreserved_count(pool);
    size_t busy_count = hop_pool_count(pool, HOP_WORKER_BUSY);
    size_t free_cores = pool->core_count - hop_min(pool->core_count, busy_count);
    for (size_t index = 0; index < pool->assembly->destination_count; index++) {
        const hop_lane *lane = &pool->lanes[index];
        size_t demand = demand_of(pool, lane, unreserved);
        if (demand == 0)
            continue;
        uint64_t impatient_ns = lane->waiting.first->made_ns + PATIENCE_NS;
        if (hop_lane_is_slow(lane) || impatient_ns <= pool->now_ns) {
            count += demand;
            continue;
        }
        count = hop_max(count, hop_min(demand, free_cores));
        *next_ns = hop_min(*next_ns, impatient_ns);
    }
    return hop_min(count, MOST_STARTING_AT_ONCE);
}

static uint64_t grow(hop_pool *pool) {
    uint64_t next_ns = HOP_NEVER;
    size_t wanted_count = shortage(pool, &next_ns);
    while (pool->worker_count < pool->assembly->max_workers &&
           (pool->worker_count < pool->assembly->min_workers ||
            hop_pool_count(pool, HOP_WORKER_STARTING) < wanted_count)) {
        if (pool->now_ns < pool->start_not_before_ns)
            return hop_min(next_ns, pool->start_not_before_ns);
        hop_pool_start_worker(pool);
    }
    return next_ns;
}

uint64_t hop_pool_dispatch(hop_pool *pool) {
    give_trials(pool);
    give_batches(pool);
    return grow(pool);
}
