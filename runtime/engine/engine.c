#include "runtime/engine/engine.h"

#include <assert.h>
#include <stdlib.h>

#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/engine/broker/inlet_state.h"
#include "runtime/engine/deployment.h"
#include "runtime/engine/leases.h"
#include "runtime/engine/listener.h"
#include "runtime/engine/offers.h"
#include "runtime/engine/opening_hours.h"
#include "runtime/engine/outcome.h"
#include "runtime/engine/recall.h"
#include "runtime/engine/splitting.h"
#include "runtime/engine/steering.h"
#include "runtime/engine/suspects.h"
#include "runtime/engine/sweeping.h"
#include "runtime/engine/transactions/coordinator.h"
#include "runtime/engine/urgency.h"
#include "runtime/engine/waiters.h"
#include "runtime/recovery/upgrade.h"
#include "runtime/store/identity.h"

static bool load(hop_engine *engine, hop_clock clock, hop_error *error) {
    hop_transaction *transaction = hop_store_begin(engine->store, &engine->turn_arena);
    const char *module = hop_identity_claim(
        transaction, engine->assembly == NULL ? NULL : engine->assembly->module, error);
    if (module != NULL) {
        hop_directory_load(&engine->directory, transaction);
        engine->module = hop_arena_text(&engine->directory.arena, hop_bytes_of_text(module));
        engine->timeline = hop_timeline_load(transaction, clock);
    }
    if (!hop_transaction_commit(transaction, error) || module == NULL)
        return false;
    hop_log_remarks(engine, transaction);
    return true;
}

/* A module that runs gets it from its assembly. */
static void add_system_exception(hop_engine *engine) {
    hop_queue_record record = TWOHOP__STORE__DESTINATION__INIT;
    record.name = HOP_SYSTEM_EXCEPTION;
    record.is_for_clients = true;
    if (engine->assembly == NULL && hop_directory_find(&engine->directory, record.name) == NULL)
        hop_directory_add(&engine->directory, record);
}

/* Finishes what an earlier release, or an earlier run, has left. */
static bool catch_up(hop_engine *engine, hop_error *error) {
    for (bool has_more = true; has_more;) {
        hop_turn turn = hop_turn_begin(engine);
        add_system_exception(engine);
        has_more = hop_upgrade_step(turn.transaction) || hop_steering_catch_up(&turn);
        if (!hop_turn_commit(&turn, error))
            return false;
    }
    return true;
}

hop_engine *hop_engine_open(hop_engine_options options, hop_error *error) {
    hop_engine *engine = hop_allocate(1, sizeof *engine);
    engine->store = options.store;
    engine->assembly = options.assembly;
    engine->logger = options.logger;
    engine->reloads = options.reloads;
    engine->random.state = options.seed;
    engine->run = (uint32_t)hop_random_next(&engine->random);
    engine->tasks_end = &engine->tasks;
    engine->turn_number = 1;
    if (load(engine, options.clock, error) && catch_up(engine, error) &&
        (engine->assembly == NULL || hop_deploy(engine, &options, error)))
        return engine;
    hop_engine_close(engine);
    return NULL;
}

void hop_engine_close(hop_engine *engine) {
    if (engine == NULL)
        return;
    assert(engine->tasks == NULL);
    hop_waiters_dismiss(engine, NULL);
    for (size_t index = 0; index < engine->listener_count; index++)
        hop_listener_free(&engine->listeners[index]);
    hop_leases_free(engine);
    hop_inlets_free(engine);
    hop_coordinator_free(engine->coordinator);
    hop_arena_free(&engine->offers.arena);
    hop_trouble_free(&engine->trouble);
    hop_dispatches_free(&engine->dispatches);
    hop_schema_cache_free(&engine->schemas);
    hop_buffer_free(&engine->levels);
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
    engine->task_count++;
}

hop_arena *hop_engine_inbox(hop_engine *engine) {
    return &engine->inbox;
}

void hop_engine_report(hop_engine *engine, const hop_outcome *outcome) {
    hop_dispatch *dispatch = hop_dispatches_find(&engine->dispatches, outcome->token);
    if (dispatch == NULL || dispatch->is_reported)
        return;

    dispatch->is_reported = true;
    outcome = hop_outcome_vet(outcome, dispatch, engine->assembly, &engine->inbox);
    hop_coordinator_note_outcome(engine, &engine->listeners[dispatch->destination], outcome);
    HOP_PUSH(&engine->inbox, engine->outcomes, engine->outcome_count, outcome);
}

static size_t count_active_listeners(const hop_engine *engine) {
    return engine->consumer.operations == NULL ? 0 : engine->listener_count;
}

static bool has_chores(const hop_engine *engine) {
    return engine->consumer.operations != NULL && !engine->is_draining;
}

static hop_agenda take_agenda(hop_engine *engine) {
    hop_agenda agenda = {
        .outcomes = engine->outcomes,
        .outcome_count = engine->outcome_count,
        .observations = engine->observations,
        .observation_count = engine->observation_count,
        .tasks = engine->tasks,
        .task_count = engine->task_count,
        .first_listener = ++engine->first_listener,
        .listener_count = count_active_listeners(engine),
        .step_limit = HOP_MOST_STEPS,
        .has_chores = has_chores(engine),
    };
    engine->outcomes = NULL;
    engine->outcome_count = 0;
    engine->observations = NULL;
    engine->observation_count = 0;
    engine->tasks = NULL;
    engine->tasks_end = &engine->tasks;
    engine->task_count = 0;
    return agenda;
}

static uint64_t next_tick(const hop_engine *engine, uint64_t now_tick) {
    uint64_t tick = has_chores(engine)
                        ? hop_min(hop_sweep_next_tick(engine), engine->batches.due_tick)
                        : HOP_NEVER;
    for (size_t index = 0; index < count_active_listeners(engine); index++)
        tick = hop_min(tick, hop_listener_next_tick(&engine->listeners[index], engine, now_tick));

    const hop_trouble *trouble = &engine->trouble;
    tick = hop_min(hop_max(tick, trouble->pause_tick),
                   trouble->count > 0 ? trouble->retry_tick : HOP_NEVER);
    tick = hop_min(tick, hop_min(hop_leases_next_tick(engine), hop_offers_next_tick(engine)));
    tick = hop_min(tick, hop_hours_next_tick(engine));
    tick = hop_min(tick, hop_coordinator_next_tick(engine->coordinator));
    return engine->outcome_count > 0 ? 0 : hop_min(tick, hop_waiters_next_tick(engine));
}

uint64_t hop_engine_turn(hop_engine *engine) {
    uint64_t earlier_write_count = engine->write_count;
    if (engine->trouble.count > 0 && engine->trouble.retry_tick <= hop_engine_tick(engine))
        hop_settle_waiting(engine);
    uint64_t began_tick = hop_engine_tick(engine);
    hop_hours_review(engine);
    hop_waiters_expire(engine, began_tick);
    hop_leases_expire(engine, began_tick);
    hop_offers_submit(engine, began_tick);

    hop_agenda agenda = take_agenda(engine);
    hop_error error;
    if (!hop_agenda_commit(engine, agenda, &error))
        hop_split(engine, agenda);
    hop_arena_reset(&engine->inbox);
    hop_trouble_log(engine, engine->write_count > earlier_write_count);
    hop_listeners_recall(engine);
    hop_urgency_lend(engine);
    hop_leases_bury(engine);

    uint64_t now_tick = hop_engine_tick(engine);
    hop_coordinator_tend(engine->coordinator, now_tick);
    uint64_t tick = next_tick(engine, now_tick);
    return tick == HOP_NEVER ? HOP_NEVER : tick - hop_min(tick, now_tick);
}

bool hop_engine_has_callers(const hop_engine *engine) {
    return engine->call_count > 0;
}

void hop_engine_drain(hop_engine *engine) {
    engine->is_draining = true;
}

/* The callers of exports are the only ones left, and their requests are abandoned. */
static void end_waits(hop_engine *engine) {
    if (engine->waiters.count > 0 && engine->trouble.count == 0) {
        hop_waiters_expire(engine, HOP_NEVER);
        hop_engine_turn(engine);
    }
    hop_waiters_dismiss(
        engine, hop_answer_failure(&engine->turn_arena, HOP_ANSWER(TIMEOUT), HOP_STOPPED_TEXT));
}

bool hop_engine_stop(hop_engine *engine, hop_error *error) {
    hop_engine_drain(engine);
    engine->trouble.retry_tick = 0;
    hop_leases_break_all(engine);
    hop_engine_turn(engine);
    if (engine->outcome_count > 0) /* Of what was out with sessions. */
        hop_engine_turn(engine);
    end_waits(engine);
    if (engine->trouble.count > 0)
        return hop_error_set(error, HOP_STORE_FAILED,
                             "%s. %zu deliveries that have ended will run again",
                             engine->trouble.cause.text, engine->trouble.count);

    hop_turn turn = hop_turn_begin(engine);
    hop_suspects_stop(&turn);
    for (size_t index = 0; index < engine->listener_count; index++)
        hop_queue_lower_mark(engine->listeners[index].queue);
    return hop_turn_commit(&turn, error);
}
