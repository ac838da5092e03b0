/* What one transaction is to do, and the order in which it does it. */
#pragma once

#include "runtime/engine/turn.h"

#define HOP_MOST_STEPS 4096

typedef struct {
    const hop_outcome *const *outcomes;
    size_t outcome_count;
    hop_observation *const *observations;
    size_t observation_count;
    hop_task *tasks;
    size_t task_count;
    /* This many listeners, from the first one round, each take up to `step_limit` messages. */
    size_t first_listener;
    size_t listener_count;
    size_t ring_size; /* Set by the commit, so that a listener added by a task displaces none. */
    size_t step_limit;
    bool has_chores; /* Sweeps and batches. */
} hop_agenda;

/* Applies it all, and commits. Only then do tasks finish, dispatches end and deliveries leave. On
 * failure nothing has happened, and any part of the agenda can be tried again. */
HOP_MUST_USE bool hop_agenda_commit(hop_engine *engine, hop_agenda agenda, hop_error *error);
