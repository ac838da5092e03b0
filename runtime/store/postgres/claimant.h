/* A process that wants to write to a module's store in PostgreSQL. */
#pragma once

#include "runtime/base/log.h"
#include "runtime/store/postgres/connection.h"

/* All of it is borrowed, for as long as the store is held. The functions may be NULL. */
typedef struct {
    const hop_database_url *url;
    const char *module;
    /* Names the claimant to others. It is that of a data directory, in which only one can run. */
    const char *holder;
    /* The state in which a missing store is made, or NULL if it has to exist. See control.h. */
    const char *first_state;
    /* The id that the store has to have, or NULL or "" if any will do. */
    const char *store_id;
    hop_logger logger;
    /* Without one, a wait for the result of a commit has a time limit instead. */
    hop_stop_check stop_check;

    /* It has to wait for another engine. */
    void (*stands_by)(void *self, const char *store_id);
    /* The store is lost for good: another has taken it, or the result of a commit cannot be learnt
     * (HOP_OUTCOME_UNKNOWN). If this returns, that commit fails although it may have been made, and
     * so does every later transaction. */
    void (*has_lost)(void *self, const hop_error *cause);
    void *self;
} hop_claimant;
