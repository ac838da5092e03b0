#include "runtime/engine/engine.h"

#include <assert.h>
#include <stdlib.h>

#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/destinations/producers.h"
#include "runtime/engine/deployment.h"
#include "runtime/engine/listener.h"
#include "runtime/engine/outcome.h"
#include "runtime/engine/settlement.h"
#include "runtime/store/identity.h"

#define RECOVERY_DELAY_MS 100
#define SWEEP_INTERVAL_MS (HOP_PRODUCER_LIFETIME_MS / 24)

/* What a turn does. All three, unless the last commit failed. */
enum { OUTCOMES = 1 << 0, TASKS = 1 << 1, DELIVERIES = 1 << 2 };

static bool load(hop_engine *engine, hop_clock clock, hop_error *error) {
    hop_transaction *transaction = hop_store_begin(engine->store, &engine->turn_arena);
    const char *module = hop_identity_claim(
        transaction, engine->assembly == NULL ? NULL : engine->assembly->module, error);
    if (module != NULL) {
        hop_directory_load(&engine->directory, transaction);
        engine->module = hop_arena_text(&engine->directory.arena, hop_bytes_of_text(module));
        engine->timeline = hop_timeline_load(transaction, clock);
    }
    return hop_transaction_commit(transaction, error) && module != NULL;
}

hop_engine *hop_engine_open(hop_engine_options options, hop_error *error) {
    hop_engine *engine = hop_allocate(1, sizeof *engine);
    engine->store = options.store;
    engine->assembly = options.assembly;
    engine->logger = options.logger;
    engine->random.state = options.seed;
    engine->run = (uint32_t)hop_random_next(&engine->random);
    engine->tasks_end = &engine->tasks;
    if (load(engine, options.clock, error) &&
        (engine->assembly == NULL || hop_deploy(engine, error)))
        return engine;
    hop_engine_close(engine);
    return NULL;
}

void hop_engine_close(hop_engine *engine) {
    if (engine == NULL)
        return;
    assert(engine->tasks == NULL);
    hop_dispatches_free(&engine->dispatches);
    hop_directory_free(&engine->directory);
    hop_arena_free(&engine->inbox);
    hop_arena_free(&engine->turn_arena);
    free(engine->listeners);
    free(engine);
}

void hop_engine_attach(hop_engine *engine, hop_consumer consumer) {
    engine->consumer = consumer;
}

void hop_engine_submit(hop_engine *engine, hop_task *task) {
    task->next = NULL;
    *engine->tasks_end = task;
    engine->tasks_end = &task->next;
}

hop_arena *hop_engine_inbox(hop_engine *engine) {
    return &engine->inbox;
}

void hop_engine_report(hop_engine *engine, const hop_outcome *outcome) {
    hop_dispatch *dispatch = hop_dispatches_find(&engine->dispatches, outcome->token);
    if (dispatch == NULL || dispatch->outcome != NULL)
        return;
    dispatch->outcome = hop_outcome_vet(outcome, engine->assembly, &engine->inbox);
    HOP_PUSH(&engine->inbox, engine->reported_tokens, engine->reported_count, outcome->token);
}

static bool is_delivering(const hop_engine *engine) {
    return engine->consumer.operations != NULL && !engine->is_draining;
}

static void settle_outcomes(hop_turn *turn) {
    const hop_engine *engine = turn->engine;
    for (size_t index = 0; index < engine->reported_count; index++)
        hop_settle(turn, hop_dispatches_find(&engine->dispatches, engine->reported_tokens[index]));
}

static void forget_outcomes(hop_engine *engine) {
    for (size_t index = 0; index < engine->reported_count; index++) {
        uint64_t token = engine->reported_tokens[index];
        engine->listeners[hop_dispatches_find(&engine->dispatches, token)->destination].in_flight--;
        hop_dispatches_remove(&engine->dispatches, token);
    }
    engine->reported_tokens = NULL;
    engine->reported_count = 0;
    hop_arena_reset(&engine->inbox);
}

static void run_timers(hop_turn *turn) {
    hop_engine *engine = turn->engine;
    for (size_t index = 0; index < engine->listener_count; index++)
        hop_listener_release_scheduled(&engine->listeners[index], turn);
    if (engine->sweep_tick > turn->now.tick)
        return;
    engine->sweep_from = hop_producers_sweep(turn->transaction, engine->sweep_from, turn->now.tick);
    if (engine->sweep_from == 0)
        engine->sweep_tick = turn->now.tick + SWEEP_INTERVAL_MS;
}

static void apply_tasks(hop_turn *turn) {
    for (hop_task *task = turn->engine->tasks; task != NULL; task = task->next)
        task->apply(task, turn);
}

static void finish_tasks(hop_engine *engine, const hop_error *failure) {
    hop_task *next = engine->tasks;
    engine->tasks = NULL;
    engine->tasks_end = &engine->tasks;
    while (next != NULL) {
        hop_task *task = next;
        next = task->next;
        task->finish(task, failure);
    }
}

static void take_messages(hop_turn *turn) {
    hop_engine *engine = turn->engine;
    engine->first_listener++;
    for (size_t count = 0; count < engine->listener_count; count++) {
        size_t index = (engine->first_listener + count) % engine->listener_count;
        hop_listener_take(&engine->listeners[index], turn);
    }
}

static void send_departures(const hop_turn *turn) {
    hop_engine *engine = turn->engine;
    for (size_t index = 0; index < turn->departure_count; index++) {
        const hop_departure *departure = &turn->departures[index];
        departure->delivery->token = hop_dispatches_add(&engine->dispatches, departure->dispatch);
        engine->listeners[departure->dispatch.destination].in_flight++;
        engine->consumer.operations->deliver(engine->consumer.self, departure->delivery);
    }
}

/* An outage is logged as it begins and ends, not ten times a second. */
static void note_commit(const hop_turn *turn, const hop_error *failure) {
    hop_engine *engine = turn->engine;
    if (failure != NULL && !engine->has_logged_failure)
        hop_logger_printf(engine->logger, HOP_LEVEL_ERROR, "store",
                          "%s. Nothing is confirmed or delivered until that is mended",
                          failure->text);
    if (failure == NULL && !hop_transaction_has_written(turn->transaction))
        return;
    if (failure == NULL && engine->has_logged_failure)
        hop_logger_printf(engine->logger, HOP_LEVEL_INFO, "store", "the store works again");
    engine->has_logged_failure = failure != NULL;
}

static bool run_turn(hop_engine *engine, unsigned parts, hop_error *error) {
    bool delivers = (parts & DELIVERIES) && is_delivering(engine);
    hop_turn turn = hop_turn_begin(engine);
    if (parts & OUTCOMES)
        settle_outcomes(&turn);
    if (delivers)
        run_timers(&turn);
    if (parts & TASKS)
        apply_tasks(&turn);
    if (delivers)
        take_messages(&turn);

    bool is_committed = hop_turn_commit(&turn, error);
    note_commit(&turn, is_committed ? NULL : error);
    if (parts & TASKS)
        finish_tasks(engine, is_committed ? NULL : error);
    if (is_committed && (parts & OUTCOMES))
        forget_outcomes(engine);
    if (is_committed)
        send_departures(&turn);
    return is_committed;
}

static uint64_t now_tick(const hop_engine *engine) {
    return hop_timeline_now(&engine->timeline).tick;
}

static uint64_t next_tick(const hop_engine *engine) {
    if (engine->recovery_tick != 0)
        return engine->recovery_tick;
    if (!is_delivering(engine))
        return HOP_NEVER;
    uint64_t tick = engine->sweep_tick;
    for (size_t index = 0; index < engine->listener_count; index++)
        tick = hop_min(tick, hop_listener_next_tick(&engine->listeners[index], engine));
    return tick;
}

/* After a failed commit the outcomes go first and alone, since they free space and their handlers
 * must not run again. Tasks get transactions of their own meanwhile, so operators can still look.
 */
static void recover(hop_engine *engine) {
    hop_error error;
    if (engine->recovery_tick <= now_tick(engine))
        engine->recovery_tick =
            run_turn(engine, OUTCOMES, &error) ? 0 : now_tick(engine) + RECOVERY_DELAY_MS;
    if (engine->recovery_tick != 0 && engine->tasks != NULL)
        run_turn(engine, TASKS, &error);
}

uint64_t hop_engine_turn(hop_engine *engine) {
    hop_error error;
    if (engine->recovery_tick != 0)
        recover(engine);
    if (engine->recovery_tick == 0 && !run_turn(engine, OUTCOMES | TASKS | DELIVERIES, &error))
        engine->recovery_tick = now_tick(engine) + RECOVERY_DELAY_MS;

    uint64_t tick = next_tick(engine);
    return tick == HOP_NEVER ? HOP_NEVER : tick - hop_min(tick, now_tick(engine));
}

void hop_engine_drain(hop_engine *engine) {
    engine->is_draining = true;
}

bool hop_engine_stop(hop_engine *engine, hop_error *error) {
    hop_engine_drain(engine);
    if (!run_turn(engine, OUTCOMES | TASKS, error))
        return false;
    hop_turn turn = hop_turn_begin(engine);
    for (size_t index = 0; index < engine->listener_count; index++)
        hop_queue_lower_mark(engine->listeners[index].queue);
    return hop_turn_commit(&turn, error);
}
