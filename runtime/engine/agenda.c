#include "runtime/engine/agenda.h"

#include "runtime/engine/batch_work.h"
#include "runtime/engine/broker/inlet_state.h"
#include "runtime/engine/departure.h"
#include "runtime/engine/handover.h"
#include "runtime/engine/listener.h"
#include "runtime/engine/monitoring.h"
#include "runtime/engine/room.h"
#include "runtime/engine/settlement.h"
#include "runtime/engine/slice.h"
#include "runtime/engine/sweeping.h"
#include "runtime/engine/transactions/decisions.h"
#include "runtime/engine/waiters.h"

static hop_listener *listener_at(const hop_engine *engine, const hop_agenda *agenda, size_t count) {
    return &engine->listeners[(agenda->first_listener + count) % agenda->ring_size];
}

/* What passes messages on goes first, so that they can leave with the same commit. */
typedef enum { TOPICS, OTHERS, ORDERED, ROUND_COUNT } taking_round;

static taking_round round_of(const hop_listener *listener) {
    if (hop_is_topic(listener))
        return TOPICS;
    return listener->destination->ordering == NULL ? OTHERS : ORDERED;
}

static void take(hop_turn *turn, const hop_agenda *agenda, taking_round round) {
    for (size_t count = 0; count < agenda->listener_count; count++) {
        hop_listener *listener = listener_at(turn->engine, agenda, count);
        if (round_of(listener) == round)
            hop_listener_take(listener, turn, agenda->step_limit);
    }
}

static void apply(hop_turn *turn, const hop_agenda *agenda) {
    hop_monitor_keep(turn, agenda->observations, agenda->observation_count);
    for (size_t index = 0; index < agenda->outcome_count; index++)
        hop_settle(turn, agenda->outcomes[index]);
    hop_slices_note_traffic(turn, agenda->outcomes, agenda->outcome_count);
    if (agenda->has_chores) {
        hop_sweep(turn);
        hop_batches_work(turn);
    }
    for (size_t count = 0; count < agenda->listener_count; count++)
        hop_listener_tend(listener_at(turn->engine, agenda, count), turn, agenda->step_limit);

    hop_task *task = agenda->tasks;
    for (size_t count = 0; count < agenda->task_count; count++, task = task->next)
        task->apply(task, turn);
    hop_slices_note_traffic(turn, turn->acknowledgements, turn->acknowledgement_count);
    if (agenda->listener_count > 0)
        hop_room_review(turn);

    for (taking_round round = TOPICS; round < ROUND_COUNT; round++)
        take(turn, agenda, round);
    hop_inlets_seal(turn);
}

static void finish_tasks(const hop_agenda *agenda) {
    hop_task *next = agenda->tasks;
    for (size_t count = 0; count < agenda->task_count; count++) {
        hop_task *task = next;
        next = task->next;
        task->finish(task, NULL);
    }
}

bool hop_agenda_commit(hop_engine *engine, hop_agenda agenda, hop_error *error) {
    agenda.ring_size = engine->listener_count;
    hop_turn turn = hop_turn_begin(engine);
    apply(&turn, &agenda);
    if (!hop_turn_commit(&turn, error)) {
        hop_inlets_undo(engine);
        return false;
    }

    /* A task that begins to wait is in time for an answer of the same turn. */
    finish_tasks(&agenda);
    for (size_t index = 0; index < agenda.outcome_count; index++)
        if (!hop_outcome_is_prepared(agenda.outcomes[index]))
            hop_dispatch_end(engine, agenda.outcomes[index]);
    hop_decisions_pass_on(&turn);
    for (size_t index = 0; index < turn.acknowledgement_count; index++)
        hop_dispatch_end(engine, turn.acknowledgements[index]);
    for (size_t index = 0; index < turn.telling_count; index++)
        hop_waiters_tell(engine, turn.tellings[index]);
    for (size_t index = 0; index < turn.departure_count; index++)
        hop_depart(engine, &turn.departures[index]);
    hop_handovers_send(&turn);
    hop_inlets_conclude(engine);
    return true;
}
