/* Which work goes to which worker, and when the pool grows. */
#include "runtime/host/pool_state.h"

/* How long quick work waits for a worker before the pool takes the others to be blocked. */
#define PATIENCE_NS (20 * HOP_NS_PER_MS)
#define MOST_STARTING_AT_ONCE 4
#define MOST_RESERVED_WORKERS 3
#define WORKERS_PER_RESERVED_ONE 8
#define LEAST_OPENING_TIME_MS 60000

static size_t owner_for(const hop_pool *pool, size_t component) {
    return pool->assembly->components[component].is_isolated ? component : HOP_SHARED;
}

static bool is_usable(const hop_worker *worker) {
    return worker->state == HOP_WORKER_IDLE || worker->state == HOP_WORKER_BUSY;
}

static bool may_serve(const hop_pool *pool, const hop_worker *worker, size_t component) {
    return !worker->has_worked || worker->owner == owner_for(pool, component);
}

bool hop_pool_is_ready(const hop_pool *pool, const hop_worker *worker, const hop_lane *lane) {
    return is_usable(worker) && may_serve(pool, worker, lane->component) &&
           hop_openings_missing(pool->openings, lane->component, worker->is_open) == HOP_NO_TRIAL;
}

/* One that is ready goes first, and then the oldest, so that the others fall idle and the pool can
 * shrink. */
static hop_worker *find_idle(const hop_pool *pool, const hop_lane *lane) {
    hop_worker *unready = NULL;
    for (size_t index = 0; index < pool->worker_count; index++) {
        hop_worker *worker = &pool->workers[index];
        if (worker->state != HOP_WORKER_IDLE || !may_serve(pool, worker, lane->component))
            continue;
        if (hop_pool_is_ready(pool, worker, lane))
            return worker;
        unready = unready == NULL ? worker : unready;
    }
    return unready;
}

/* How many workers may be occupied once the lane's next job is. Each level of waiting adds one, so
 * the innermost request finds a worker even if all the others wait. */
static size_t ceiling_for(const hop_pool *pool, const hop_lane *lane) {
    uint32_t level = hop_lane_level(lane);
    return pool->assembly->max_workers +
           (level == 0 ? 0 : hop_min(level, hop_pool_asking_count(pool)));
}

/* Whether handlers may be waiting for the lane's requests, while no worker gets on with one. */
static bool is_stalled(const hop_pool *pool, const hop_lane *lane) {
    if (hop_lane_level(lane) == 0)
        return false;
    for (size_t index = 0; index < pool->worker_count; index++) {
        const hop_worker *worker = &pool->workers[index];
        if (worker->lane == lane && worker->jobs.count > 0 && worker->jobs.first->level > 0 &&
            !worker->is_asking)
            return false;
    }
    return true;
}

/* For work that none of the idle workers may do. If the pool is full, one of them gives way. */
static void make_way(hop_pool *pool, size_t ceiling) {
    size_t settled_count =
        hop_pool_count(pool, HOP_WORKER_IDLE) + hop_pool_count(pool, HOP_WORKER_BUSY);
    if (settled_count < ceiling)
        return;

    for (size_t index = pool->worker_count; index-- > 0;) {
        if (pool->workers[index].state == HOP_WORKER_IDLE) {
            hop_pool_dismiss(pool, &pool->workers[index]);
            return;
        }
    }
}

/* How many more workers may be taken by a lane that has some, and by a component that has some.
 * The rest are kept for those that have none, so that whatever hangs leaves the others running. */
typedef struct {
    size_t occupied_count;
    size_t for_served_lane;
    size_t for_served_component;
} shares;

static size_t count_occupied(const hop_pool *pool) {
    size_t count = 0;
    for (size_t index = 0; index < pool->worker_count; index++)
        count += pool->workers[index].is_occupied;
    return count;
}

static shares count_shares(const hop_pool *pool) {
    const hop_assembly *assembly = pool->assembly;
    size_t occupied_count = count_occupied(pool);
    size_t free_count = assembly->max_workers - hop_min(assembly->max_workers, occupied_count);

    size_t unserved_count = 0;
    bool has_unserved_component = false;
    for (size_t index = 0; index < assembly->destination_count; index++) {
        if (assembly->components[pool->lanes[index].component].only_holds)
            continue;
        unserved_count += pool->lanes[index].worker_count == 0;
        has_unserved_component |= pool->running_counts[pool->lanes[index].component] == 0;
    }
    size_t reserve =
        hop_min(1 + assembly->max_workers / WORKERS_PER_RESERVED_ONE, MOST_RESERVED_WORKERS);
    return (shares){
        .occupied_count = occupied_count,
        .for_served_lane = free_count - hop_min(free_count, hop_min(reserve, unserved_count)),
        .for_served_component = free_count - hop_min(free_count, has_unserved_component)};
}

/* How many more workers the lane could use, and may have. */
static size_t demand_of(const hop_pool *pool, const hop_lane *lane, shares left) {
    size_t waiting_count = hop_lane_waiting_count(lane);
    if (waiting_count == 0 || left.occupied_count >= ceiling_for(pool, lane) ||
        (hop_pool_is_stopping(pool) && hop_lane_level(lane) == 0))
        return 0;
    size_t running_count = pool->running_counts[lane->component];
    size_t allowed = pool->assembly->components[lane->component].concurrency - running_count;
    bool may_use_reserve = running_count == 0 ||
                           (lane->worker_count == 0 && left.for_served_component > 0) ||
                           is_stalled(pool, lane);
    size_t share = hop_max(left.for_served_lane, may_use_reserve);
    return hop_min(waiting_count, hop_min(allowed, share));
}

/* Whether a worker that is not ready for the lane should be made so. */
static bool wants_trial(const hop_pool *pool, const hop_lane *lane, size_t demand) {
    return demand > lane->opening_count &&
           hop_openings_doubt(pool->openings, lane->component) == NULL;
}

static bool is_needier(const hop_lane *lane, const hop_lane *other) {
    if (hop_lane_level(lane) != hop_lane_level(other))
        return hop_lane_level(lane) > hop_lane_level(other);
    if (lane->worker_count != other->worker_count)
        return lane->worker_count < other->worker_count;
    return lane->served_ns < other->served_ns;
}

static hop_lane *find_neediest(const hop_pool *pool) {
    shares left = count_shares(pool);
    hop_lane *neediest = NULL;
    for (size_t index = 0; index < pool->assembly->destination_count; index++) {
        hop_lane *lane = &pool->lanes[index];
        if (!lane->is_passed_over && demand_of(pool, lane, left) > 0 &&
            (neediest == NULL || is_needier(lane, neediest)))
            neediest = lane;
    }
    return neediest;
}

static void occupy(hop_pool *pool, hop_worker *worker, size_t component, size_t entry) {
    worker->is_occupied = true;
    worker->has_worked = true;
    worker->owner = owner_for(pool, entry);
    worker->component = component;
    worker->timeout_ms = pool->assembly->components[component].timeout_ms;
}

/* `lane` is what waits for it, or NULL. */
static void give_trial(hop_pool *pool, hop_worker *worker, size_t component, hop_lane *lane) {
    occupy(pool, worker, component, lane == NULL ? component : lane->component);
    worker->timeout_ms = hop_max(worker->timeout_ms, LEAST_OPENING_TIME_MS);
    worker->lane = NULL;
    worker->opens_for = lane;
    if (lane != NULL)
        lane->opening_count++;
    hop_openings_begin_trial(pool->openings, component);

    hop_jobs trial = {0};
    hop_jobs_push(&trial, hop_job_of_trial((uint32_t)component, pool->now_ns));
    hop_worker_give(worker, trial, pool->now_ns);
}

static void give_batch(hop_pool *pool, hop_worker *worker, hop_lane *lane) {
    bool is_for_requests =
        hop_pool_is_stopping(pool) || count_occupied(pool) >= pool->assembly->max_workers;
    occupy(pool, worker, lane->component, lane->component);
    worker->lane = lane;
    lane->worker_count++;
    pool->running_counts[lane->component]++;
    uint64_t most = pool->assembly->max_worker_deliveries - worker->delivery_count;
    hop_worker_give(worker, hop_lane_take_batch(lane, most, is_for_requests, pool->now_ns),
                    pool->now_ns);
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
        hop_openings_end_trial(pool->openings, worker->component);
        if (worker->opens_for != NULL)
            worker->opens_for->opening_count--;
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
        hop_lane_return(worker->lane, unclaimed);
    else
        hop_jobs_free(&unclaimed);
    hop_pool_release_if_done(pool, worker);
}

/* Returns false if the trial has to wait for a worker. */
static bool settle_doubt(hop_pool *pool, size_t component) {
    size_t open_count = 0;
    for (size_t index = 0; index < pool->worker_count; index++) {
        hop_worker *worker = &pool->workers[index];
        if (worker->state == HOP_WORKER_IDLE && !worker->is_open[component] &&
            may_serve(pool, worker, component)) {
            give_trial(pool, worker, component, NULL);
            return true;
        }
        open_count += is_usable(worker) && worker->is_open[component];
    }
    if (open_count > 0)
        hop_openings_let_be(pool->openings, component);
    else
        make_way(pool, pool->assembly->max_workers);
    return open_count > 0;
}

static void give_trials(hop_pool *pool) {
    for (;;) {
        uint64_t trial_ns = HOP_NEVER;
        size_t component = hop_openings_next_trial(pool->openings, &trial_ns);
        if (trial_ns > pool->now_ns || !settle_doubt(pool, component))
            return;
    }
}

/* Returns false if no idle worker can do anything for the lane. */
static bool serve(hop_pool *pool, hop_lane *lane) {
    hop_worker *worker = find_idle(pool, lane);
    if (worker != NULL && hop_pool_is_ready(pool, worker, lane)) {
        give_batch(pool, worker, lane);
        return true;
    }
    if (!wants_trial(pool, lane, demand_of(pool, lane, count_shares(pool))))
        return false;
    if (worker == NULL)
        make_way(pool, ceiling_for(pool, lane));
    else
        give_trial(pool, worker,
                   hop_openings_missing(pool->openings, lane->component, worker->is_open), lane);
    return worker != NULL;
}

static void give_batches(hop_pool *pool) {
    for (size_t index = 0; index < pool->assembly->destination_count; index++)
        pool->lanes[index].is_passed_over = false;
    for (hop_lane *lane;
         hop_pool_count(pool, HOP_WORKER_IDLE) > 0 && (lane = find_neediest(pool)) != NULL;)
        lane->is_passed_over = !serve(pool, lane);
}

/* How many workers are wanted now for the work that has found none. Lowers `next_ns` to when that
 * may change. More workers than cores help only if handlers wait for something. */
static size_t shortage(const hop_pool *pool, uint64_t *next_ns) {
    uint64_t trial_ns = HOP_NEVER;
    hop_openings_next_trial(pool->openings, &trial_ns);
    size_t count = trial_ns <= pool->now_ns ? 1 : 0;
    if (count == 0)
        *next_ns = hop_min(*next_ns, trial_ns);

    shares left = count_shares(pool);
    size_t busy_count = hop_pool_count(pool, HOP_WORKER_BUSY);
    busy_count -= hop_min(busy_count, hop_pool_asking_count(pool));
    size_t free_cores = pool->core_count - hop_min(pool->core_count, busy_count);
    for (size_t index = 0; index < pool->assembly->destination_count; index++) {
        const hop_lane *lane = &pool->lanes[index];
        size_t demand = demand_of(pool, lane, left);
        if (!wants_trial(pool, lane, demand))
            continue;
        demand -= lane->opening_count;
        uint64_t impatient_ns = lane->waiting[hop_lane_level(lane)].first->made_ns + PATIENCE_NS;
        if (hop_lane_is_slow(lane) || is_stalled(pool, lane) || impatient_ns <= pool->now_ns) {
            count += demand;
            continue;
        }
        count = hop_max(count, hop_min(demand, free_cores));
        *next_ns = hop_min(*next_ns, impatient_ns);
    }
    return hop_min(count, MOST_STARTING_AT_ONCE);
}

static size_t highest_ceiling(const hop_pool *pool) {
    size_t ceiling = pool->assembly->max_workers;
    for (size_t index = 0; index < pool->assembly->destination_count; index++)
        ceiling = hop_max(ceiling, ceiling_for(pool, &pool->lanes[index]));
    return ceiling;
}

static uint64_t grow(hop_pool *pool) {
    uint64_t next_ns = HOP_NEVER;
    size_t wanted_count = shortage(pool, &next_ns);
    while (pool->worker_count < highest_ceiling(pool) &&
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
