#include "runtime/engine/agenda.h"

#include "runtime/destinations/producers.h"
#include "runtime/engine/listener.h"
#include "runtime/engine/room.h"
#include "runtime/engine/settlement.h"

#define SWEEP_INTERVAL_MS (HOP_PRODUCER_LIFETIME_MS / 24)

static hop_listener *listener_at(const hop_engine *engine, const hop_agenda *agenda, size_t count) {
    return &engine->listeners[(agenda->first_listener + count) % engine->listener_count];
}

static void sweep_producers(hop_turn *turn) {
    hop_engine *engine = turn->engine;
    if (engine->sweep_tick > turn->now.tick)
        return;
    engine->sweep_from = hop_producers_sweep(turn->transaction, engine->sweep_from, turn->now.tick);
    if (engine->sweep_from == 0)
        engine->sweep_tick = turn->now.tick + SWEEP_INTERVAL_MS;
}

static void apply(hop_turn *turn, const hop_agenda *agenda) {
    for (size_t index = 0; index < agenda->outcome_count; index++)
        hop_settle(turn, agenda->outcomes[index]);
    if (agenda->sweeps)
        sweep_producers(turn);
    for (size_t count = 0; count < agenda->listener_count; count++)
        hop_listener_release_scheduled(listener_at(turn->engine, agenda, count), turn,
                                       agenda->step_limit);

    hop_task *task = agenda->tasks;
    for (size_t count = 0; count < agenda->task_count; count++, task = task->next)
        task->apply(task, turn);
    if (agenda->listener_count > 0)
        hop_room_review(turn);

    for (size_t count = 0; count < agenda->listener_count; count++)
        hop_listener_take(listener_at(turn->engine, agenda, count), turn, agenda->step_limit);
}

static void finish_tasks(const hop_agenda *agenda) {
    hop_task *next = agenda->tasks;
    for (size_t count = 0; count < agenda->task_count; count++) {
        hop_task *task = next;
        next = task->next;
        task->finish(task, NULL);
    }
}

static void end_dispatches(hop_engine *engine, const hop_agenda *agenda) {
    for (size_t index = 0; index < agenda->outcome_count; index++) {
        uint64_t token = agenda->outcomes[index]->token;
        engine->listeners[hop_dispatches_find(&engine->dispatches, token)->destination].in_flight--;
        hop_dispatches_remove(&engine->dispatches, token);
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

bool hop_agenda_commit(hop_engine *engine, hop_agenda agenda, hop_error *error) {
    hop_turn turn = hop_turn_begin(engine);
    apply(&turn, &agenda);
    if (!hop_turn_commit(&turn, error))
        return false;

    finish_tasks(&agenda);
    end_dispatches(engine, &agenda);
    send_departures(&turn);
    return true;
}
