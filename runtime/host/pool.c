#include "runtime/host/pool.h"

#include "runtime/base/frame.h"
#include "runtime/base/memory.h"
#include "runtime/destinations/retry.h"
#include "runtime/engine/transactions/databases.h"
#include "runtime/host/pool_state.h"

#include <sched.h>
#include <stdlib.h>

#define START_TIME_LIMIT_NS (30000 * HOP_NS_PER_MS)

static const hop_retry_policy start_backoff = {.delay_ms = 10, .factor = 2, .max_delay_ms = 5000};

/* Why no worker can run the lane's deliveries, now or after a trial; or NULL. */
static const char *find_unopened(const hop_pool *pool, const hop_lane *lane) {
    const char *doubt = hop_openings_doubt(pool->openings, lane->component);
    for (size_t index = 0; doubt != NULL && index < pool->worker_count; index++)
        if (hop_pool_is_ready(pool, &pool->workers[index], lane))
            return NULL;
    return doubt;
}

static hop_room room(void *self, size_t destination) {
    const hop_pool *pool = self;
    const hop_lane *lane = &pool->lanes[destination];
    return find_unopened(pool, lane) == NULL ? hop_lane_room(lane) : (hop_room){0};
}

static void deliver(void *self, const hop_delivery *delivery) {
    hop_pool *pool = self;
    hop_lane_add(&pool->lanes[delivery->destination], delivery, pool->now_ns);
}

static void recall(void *self, size_t destination, uint64_t token) {
    hop_pool *pool = self;
    hop_lane *lane = &pool->lanes[destination];
    for (size_t index = 0; index < pool->worker_count; index++)
        if (pool->workers[index].is_occupied && pool->workers[index].lane == lane)
            hop_pool_take_back(pool, &pool->workers[index]);
    hop_jobs recalled = hop_lane_remove(lane, token);
    for (hop_job *job; (job = hop_jobs_pop(&recalled)) != NULL;) {
        hop_outcome *outcome =
            hop_arena_message(hop_engine_inbox(pool->engine), &twohop__worker__outcome__descriptor);
        outcome->token = job->token;
        outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__NOT_BEGUN;
        hop_lane_finish(lane, job);
        hop_engine_report(pool->engine, outcome);
    }
}

static void respond(void *self, uint64_t token, const hop_answer *answer) {
    const hop_pool *pool = self;
    for (size_t index = 0; index < pool->worker_count; index++) {
        hop_worker *worker = &pool->workers[index];
        if (worker->is_asking && worker->jobs.count > 0 && worker->jobs.first->token == token)
            hop_worker_respond(worker, answer);
    }
}

static const char *obstacle(void *self, size_t destination) {
    const hop_pool *pool = self;
    size_t usable_count =
        hop_pool_count(pool, HOP_WORKER_IDLE) + hop_pool_count(pool, HOP_WORKER_BUSY);
    if (usable_count == 0 && pool->start_error.code != HOP_NO_ERROR)
        return pool->start_error.text;
    return find_unopened(pool, &pool->lanes[destination]);
}

static size_t worker_count(void *self) {
    return ((const hop_pool *)self)->worker_count;
}

static uint64_t running_token(void *self, size_t index) {
    const hop_worker *worker = &((const hop_pool *)self)->workers[index];
    return hop_worker_has_begun(worker) ? worker->jobs.first->token : 0;
}

static void frame_plan(hop_pool *pool) {
    hop_arena arena = {0};
    Twohop__Worker__Command command = TWOHOP__WORKER__COMMAND__INIT;
    command.kind_case = TWOHOP__WORKER__COMMAND__KIND_PLAN;
    command.plan = hop_assembly_plan(pool->assembly, &arena);
    hop_branch_name origin = hop_engine_branch_origin(pool->engine);
    command.plan->store_id = origin.store;
    command.plan->epoch = origin.epoch;
    command.plan->is_library_kept = true;
    command.plan->dependencies = pool->library->catalogue->dependencies;
    command.plan->n_dependencies = pool->library->catalogue->n_dependencies;
    hop_frame_append(&pool->plan_frame, &command.base);
    hop_arena_free(&arena);
}

static size_t count_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

hop_pool *hop_pool_new(hop_pool_options options) {
    static const hop_consumer_operations operations = {.room = room,
                                                       .deliver = deliver,
                                                       .recall = recall,
                                                       .respond = respond,
                                                       .obstacle = obstacle,
                                                       .worker_count = worker_count,
                                                       .running_token = running_token};
    const hop_assembly *assembly = options.assembly;
    hop_pool *pool = hop_allocate(1, sizeof *pool);
    *pool = (hop_pool){
        .engine = options.engine,
        .assembly = assembly,
        .library = options.library,
        .logger = options.logger,
        .core_count = count_cores(),
        .lanes = hop_allocate(assembly->destination_count, sizeof(hop_lane)),
        .running_counts = hop_allocate(assembly->component_count, sizeof(size_t)),
        .openings = hop_openings_new(assembly),
        .workers = hop_allocate(hop_pool_capacity(assembly), sizeof(hop_worker)),
        .stop_deadline_ns = HOP_NEVER,
    };
    for (size_t index = 0; index < assembly->destination_count; index++)
        pool->lanes[index] = hop_lane_of(assembly, index);
    frame_plan(pool);
    hop_engine_attach(options.engine, (hop_consumer){&operations, pool});
    return pool;
}

void hop_pool_free(hop_pool *pool) {
    hop_engine_attach(pool->engine, (hop_consumer){0});
    for (size_t index = 0; index < pool->worker_count; index++) {
        hop_worker *worker = &pool->workers[index];
        hop_process_reap(&worker->process, hop_engine_inbox(pool->engine));
        hop_worker_free(worker);
    }
    for (size_t index = 0; index < pool->assembly->destination_count; index++)
        hop_lane_free(&pool->lanes[index]);
    hop_openings_free(pool->openings);
    hop_buffer_free(&pool->plan_frame);
    free(pool->workers);
    free(pool->running_counts);
    free(pool->lanes);
    free(pool);
}

size_t hop_pool_count(const hop_pool *pool, hop_worker_state state) {
    size_t count = 0;
    for (size_t index = 0; index < pool->worker_count; index++)
        count += pool->workers[index].state == state;
    return count;
}

size_t hop_pool_asking_count(const hop_pool *pool) {
    size_t count = 0;
    for (size_t index = 0; index < pool->worker_count; index++)
        count += pool->workers[index].is_asking;
    return count;
}

bool hop_pool_is_winding_down(const hop_pool *pool) {
    return hop_pool_is_stopping(pool) &&
           (hop_pool_asking_count(pool) == 0 || pool->stop_deadline_ns <= pool->now_ns);
}

void hop_pool_set_back(hop_pool *pool, const hop_error *error) {
    pool->setback_count++;
    pool->start_not_before_ns =
        pool->now_ns + hop_retry_wait_ms(start_backoff, pool->setback_count, 0) * HOP_NS_PER_MS;
    pool->start_error = *error;
    hop_logger_printf(pool->logger, HOP_LEVEL_ERROR, "worker", "%s", error->text);
}

void hop_pool_start_worker(hop_pool *pool) {
    hop_worker *worker = &pool->workers[pool->worker_count];
    *worker = (hop_worker){0};
    hop_error error;
    if (!hop_process_spawn(&worker->process, pool->library->worker_program,
                           pool->library->descriptor, &error)) {
        hop_pool_set_back(pool, &error);
        return;
    }
    pool->worker_count++;
    worker->is_open = hop_allocate(pool->assembly->component_count, sizeof *worker->is_open);
    hop_worker_enter(worker, HOP_WORKER_STARTING, pool->now_ns);
    worker->kill_at_ns = pool->now_ns + START_TIME_LIMIT_NS;
    hop_buffer_append(&worker->process.commands, hop_buffer_bytes(&pool->plan_frame));
    hop_process_write(&worker->process);
}

void hop_pool_enforce_deadlines(hop_pool *pool) {
    for (size_t index = pool->worker_count; index-- > 0;) /* The youngest are dismissed first. */
        hop_watchdog_check(pool, &pool->workers[index]);
}

uint64_t hop_pool_tend(hop_pool *pool) {
    pool->now_ns = hop_system_steady_ns();
    uint64_t next_ns = hop_pool_is_winding_down(pool) ? HOP_NEVER : hop_pool_dispatch(pool);
    for (size_t index = 0; index < pool->worker_count; index++)
        next_ns = hop_min(next_ns, hop_watchdog_next_ns(pool, &pool->workers[index]));
    return next_ns;
}

bool hop_pool_expects_outcomes(const hop_pool *pool, uint64_t time_ns) {
    for (size_t index = 0; index < pool->worker_count; index++) {
        const hop_worker *worker = &pool->workers[index];
        if (worker->state == HOP_WORKER_BUSY && worker->lane != NULL && !worker->is_asking &&
            pool->now_ns + worker->jobs.count * worker->lane->typical_ns <= time_ns)
            return true;
    }
    return false;
}

size_t hop_pool_watch(const hop_pool *pool, struct pollfd *watched) {
    for (size_t index = 0; index < pool->worker_count; index++) {
        const hop_process *process = &pool->workers[index].process;
        bool has_commands = hop_buffer_size(&process->commands) > 0;
        watched[2 * index] = (struct pollfd){.fd = process->report_pipe, .events = POLLIN};
        watched[2 * index + 1] =
            (struct pollfd){.fd = has_commands ? process->command_pipe : -1, .events = POLLOUT};
    }
    return 2 * pool->worker_count;
}

void hop_pool_stop(hop_pool *pool, uint64_t grace_ms) {
    pool->stop_deadline_ns = hop_system_steady_ns() + grace_ms * HOP_NS_PER_MS;
}

bool hop_pool_has_stopped(const hop_pool *pool) {
    return hop_pool_is_stopping(pool) && pool->worker_count == 0;
}
