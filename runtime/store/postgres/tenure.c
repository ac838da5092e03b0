#include "runtime/store/postgres/tenure.h"

#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"
#include "runtime/base/memory.h"
#include "runtime/base/text.h"
#include "runtime/store/postgres/rows.h"
#include "runtime/store/postgres/schema.h"
#include "runtime/store/postgres/standby.h"

#include <stdlib.h>

#define RECONNECT_MS 100

struct hop_tenure {
    hop_claimant claimant;
    hop_schema_name schema;
    hop_postgres_connection connection;
    hop_control control;
    bool has_own_epoch;
    bool has_lock;
    uint64_t locker; /* The server's process that last had the lock for this tenure, or may have. */
    uint64_t due_ms; /* The next beat, or the next try to end an outage. */

    uint64_t used_if_committed;
    bool is_in_doubt; /* About the last commit. */
    hop_error outage; /* Why it does not have the lock. */
    hop_error loss;
};

static bool is_lost(const hop_tenure *tenure) {
    return tenure->loss.code != HOP_NO_ERROR;
}

static void plan_next(hop_tenure *tenure) {
    tenure->due_ms = hop_system_steady_ms() + (tenure->has_lock ? HOP_BEAT_MS : RECONNECT_MS);
}

/* ---- Losing the store */

static void lose(hop_tenure *tenure, hop_error cause) {
    tenure->loss = cause;
    if (tenure->is_in_doubt)
        hop_error_set(
            &tenure->loss, HOP_OUTCOME_UNKNOWN,
            "%s. The outcome of the last commit is unknown, and nobody has been told of it",
            cause.text);
    tenure->has_lock = false;
    hop_postgres_close(&tenure->connection);
    if (tenure->claimant.has_lost != NULL)
        tenure->claimant.has_lost(tenure->claimant.self, &tenure->loss);
}

/* Loses the store, unless the row is as this tenure has left it. */
static bool check_row(hop_tenure *tenure, const hop_control *found) {
    const hop_control *own = &tenure->control;
    const char *description = tenure->claimant.url->description;
    hop_error cause;
    /* A database that has gone back in time can give the same epoch out twice. */
    bool is_epoch_shared = tenure->has_own_epoch && found->epoch == own->epoch &&
                           !hop_text_equals(found->holder, tenure->claimant.holder);
    if (!hop_text_equals(found->store_id, own->store_id))
        hop_error_set(&cause, HOP_CONFLICT, "the store in %s has been replaced by another",
                      description);
    else if (found->epoch > own->epoch || is_epoch_shared ||
             found->commit_count > own->commit_count + tenure->is_in_doubt)
        hop_error_set(&cause, HOP_CONFLICT, "deposed: %s has taken over the store in %s",
                      *found->holder == '\0' ? "another process" : found->holder, description);
    else if (found->epoch < own->epoch || found->commit_count < own->commit_count)
        hop_error_set(&cause, HOP_CONFLICT,
                      "%s has lost commits that it had confirmed, as after a restore or a switch "
                      "to an asynchronous replica. Start the module again to go on without them",
                      description);
    else
        return true;
    lose(tenure, cause);
    return false;
}

/* ---- Outages */

static void begin_outage(hop_tenure *tenure, const hop_error *cause) {
    tenure->has_lock = false;
    tenure->outage = *cause;
    tenure->due_ms = 0;
    hop_logger_printf(tenure->claimant.logger, HOP_LEVEL_ERROR, "store", "%s. Connecting again%s",
                      cause->text,
                      tenure->is_in_doubt ? ". Nothing goes on until the result of the last commit "
                                            "is known"
                                          : "");
}

static void note_obstacle(hop_tenure *tenure, const char *text) {
    if (!hop_text_equals(tenure->outage.text, text))
        hop_logger_printf(tenure->claimant.logger, HOP_LEVEL_WARNING, "store", "%s", text);
    hop_error_set(&tenure->outage, HOP_STORE_FAILED, "%s", text);
}

static void count_commit(hop_tenure *tenure) {
    tenure->control.commit_count++;
    tenure->control.used = tenure->used_if_committed;
}

static void end_outage(hop_tenure *tenure, const hop_control *found) {
    const char *result = "";
    if (tenure->is_in_doubt && found->commit_count == tenure->control.commit_count) {
        result = ". The last commit has not been made";
    } else if (tenure->is_in_doubt) {
        result = ". The last commit has been made";
        count_commit(tenure);
    }
    tenure->is_in_doubt = false;
    tenure->has_lock = true;
    hop_logger_printf(tenure->claimant.logger, HOP_LEVEL_INFO, "store", "connected to %s again%s",
                      tenure->claimant.url->description, result);
}

/* Since it writes, what it reads is as safe afterwards as a commit is, on a synchronous replica
 * too. A command that has only looked is not the holder, and must not keep a dead one alive. */
static bool beat(hop_tenure *tenure, hop_control *found, hop_error *error) {
    if (tenure->has_own_epoch)
        hop_control_beat(&tenure->connection, tenure->control.epoch);
    return hop_control_read(&tenure->connection, found, error);
}

/* The server may not have noticed yet that the last connection is dead. */
static bool retake_lock(hop_tenure *tenure, const hop_control *found, hop_error *error) {
    hop_postgres_connection *connection = &tenure->connection;
    bool is_locked = found->locker == found->own_process;
    if (found->locker == 0) {
        tenure->locker = found->own_process;
        if (!hop_control_lock(connection, &is_locked, error))
            return false;
    } else if (!is_locked && found->locker == tenure->locker &&
               !hop_control_evict(connection, found->locker, error)) {
        return false;
    }
    return is_locked || hop_error_set(error, HOP_STORE_FAILED,
                                      "another connection to %s still has the store's lock",
                                      tenure->claimant.url->description);
}

static void rejoin(hop_tenure *tenure) {
    hop_postgres_connection *connection = &tenure->connection;
    hop_control found;
    hop_error error;
    if ((hop_postgres_is_open(connection) || hop_postgres_enter(connection, NULL, &error)) &&
        hop_control_read(connection, &found, &error) && check_row(tenure, &found) &&
        retake_lock(tenure, &found, &error) && beat(tenure, &found, &error) &&
        check_row(tenure, &found))
        end_outage(tenure, &found);
    else if (!is_lost(tenure))
        note_obstacle(tenure, error.text);
}

/* A beat that the server refuses is no outage, as reading may still work. */
static void show_life(hop_tenure *tenure) {
    hop_control found;
    hop_error error;
    if (beat(tenure, &found, &error))
        check_row(tenure, &found);
    else if (!hop_postgres_is_open(&tenure->connection))
        begin_outage(tenure, &error);
}

static void check_connection(hop_tenure *tenure) {
    hop_error error;
    if (!hop_postgres_is_open(&tenure->connection))
        error = tenure->connection.loss;
    else if (hop_postgres_listen(&tenure->connection, &error))
        return;
    if (tenure->has_lock)
        begin_outage(tenure, &error);
}

uint64_t hop_tenure_wait_ms(const hop_tenure *tenure) {
    return is_lost(tenure) ? HOP_NEVER
                           : tenure->due_ms - hop_min(tenure->due_ms, hop_system_steady_ms());
}

bool hop_tenure_keep(hop_tenure *tenure, hop_error *error) {
    check_connection(tenure);
    if (hop_tenure_wait_ms(tenure) == 0) {
        if (tenure->has_lock)
            show_life(tenure);
        if (!tenure->has_lock && !is_lost(tenure))
            rejoin(tenure);
        plan_next(tenure);
    }
    if (!tenure->has_lock)
        *error = is_lost(tenure) ? tenure->loss : tenure->outage;
    return tenure->has_lock;
}

/* ---- Committing */

static bool raise_epoch(hop_tenure *tenure, hop_error *error) {
    hop_control found;
    hop_control_raise_epoch(&tenure->connection, tenure->control.epoch, tenure->claimant.holder);
    if (!hop_control_read(&tenure->connection, &found, error))
        return false;
    tenure->control.epoch++;
    tenure->has_own_epoch = true;
    if (check_row(tenure, &found))
        return true;
    *error = tenure->loss;
    return false;
}

bool hop_tenure_begin_commit(hop_tenure *tenure, uint64_t used, hop_error *error) {
    if (!hop_tenure_keep(tenure, error) || (!tenure->has_own_epoch && !raise_epoch(tenure, error)))
        return false;
    tenure->used_if_committed = used;
    hop_control_fence(&tenure->connection, tenure->control.epoch, tenure->control.commit_count,
                      used);
    return true;
}

static bool may_wait_longer(const hop_tenure *tenure, uint64_t waited_ms) {
    hop_stop_check stop_check = tenure->claimant.stop_check;
    if (stop_check.function == NULL)
        return waited_ms < HOP_DEFAULT_TIMEOUT_MS;
    return waited_ms < HOP_POSTGRES_STOP_PATIENCE_MS || !hop_is_stopping(stop_check);
}

static void resolve_doubt(hop_tenure *tenure) {
    uint64_t began_ms = hop_system_steady_ms();
    for (hop_error obstacle; !hop_tenure_keep(tenure, &obstacle) && !is_lost(tenure);) {
        if (may_wait_longer(tenure, hop_system_steady_ms() - began_ms))
            hop_system_sleep_ms(hop_tenure_wait_ms(tenure));
        else
            lose(tenure, obstacle);
    }
}

bool hop_tenure_end_commit(hop_tenure *tenure, hop_error *error) {
    uint64_t earlier_count = tenure->control.commit_count;
    if (hop_postgres_complete(&tenure->connection, error)) {
        count_commit(tenure);
        plan_next(tenure);
    } else if (hop_postgres_is_open(&tenure->connection)) {
        show_life(tenure); /* It may be the fence that has failed. */
        if (!tenure->has_lock)
            *error = tenure->outage;
    } else {
        tenure->is_in_doubt = true;
        begin_outage(tenure, error);
        resolve_doubt(tenure);
    }
    if (is_lost(tenure))
        *error = tenure->loss;
    return tenure->control.commit_count > earlier_count;
}

bool hop_tenure_set_state(hop_tenure *tenure, const char *state, hop_error *error) {
    hop_control *control = &tenure->control;
    const char *mover = tenure->claimant.holder;
    bool is_emptied =
        hop_text_equals(state, HOP_STORE_ARRIVING) || hop_text_equals(state, HOP_STORE_MOVED);
    if (!hop_tenure_begin_commit(tenure, is_emptied ? 0 : control->used, error))
        return false;
    hop_control_set_state(&tenure->connection, state, mover);
    if (is_emptied)
        hop_rows_delete_all(&tenure->connection);
    if (!hop_tenure_end_commit(tenure, error))
        return false;
    snprintf(control->state, sizeof control->state, "%s", state);
    snprintf(control->mover, sizeof control->mover, "%s", mover);
    return true;
}

/* ---- Beginning and ending */

static hop_tenure *new_tenure(hop_claimant claimant) {
    hop_tenure *tenure = hop_allocate(1, sizeof *tenure);
    tenure->claimant = claimant;
    tenure->schema = hop_postgres_schema_name(claimant.module);
    tenure->connection = (hop_postgres_connection){
        .url = claimant.url, .schema = tenure->schema.text, .stop_check = claimant.stop_check};
    return tenure;
}

static hop_tenure *finish_opening(hop_tenure *tenure, bool is_held) {
    if (!is_held) {
        hop_tenure_close(tenure);
        return NULL;
    }
    tenure->has_lock = true;
    tenure->locker = tenure->control.own_process;
    plan_next(tenure);
    return tenure;
}

hop_tenure *hop_tenure_take(hop_claimant claimant, hop_error *error) {
    hop_tenure *tenure = new_tenure(claimant);
    hop_postgres_connection *connection = &tenure->connection;
    bool is_held = hop_postgres_enter(connection, claimant.first_state, error);
    if (is_held && !connection->is_tracked)
        hop_logger_printf(claimant.logger, HOP_LEVEL_WARNING, "store",
                          "%s has track_activities off, so a standby takes an engine that waits "
                          "for it for frozen. Set \"track_activities = on\" in the server's "
                          "postgresql.conf",
                          claimant.url->description);
    /* An outage at the last step makes it a standby again. */
    while (is_held && !tenure->has_own_epoch)
        is_held =
            hop_standby_wait(&claimant, connection, &tenure->control, error) &&
            (raise_epoch(tenure, error) || (!hop_postgres_is_open(connection) && !is_lost(tenure)));
    return finish_opening(tenure, is_held && !is_lost(tenure));
}

hop_tenure *hop_tenure_borrow(hop_claimant claimant, hop_error *error) {
    hop_tenure *tenure = new_tenure(claimant);
    hop_postgres_connection *connection = &tenure->connection;
    return finish_opening(
        tenure, hop_postgres_enter(connection, claimant.first_state, error) &&
                    hop_standby_wait_briefly(&claimant, connection, &tenure->control, error));
}

void hop_tenure_close(hop_tenure *tenure) {
    if (tenure == NULL)
        return;
    if (tenure->has_lock && tenure->has_own_epoch) {
        hop_control_resign(&tenure->connection, tenure->control.epoch);
        bool has_resigned = hop_postgres_complete(&tenure->connection, &(hop_error){0});
        (void)has_resigned; /* Or else a standby only has to wait longer. */
    }
    hop_postgres_close(&tenure->connection);
    free(tenure);
}

hop_postgres_connection *hop_tenure_connection(hop_tenure *tenure) {
    return &tenure->connection;
}

const hop_control *hop_tenure_control(const hop_tenure *tenure) {
    return &tenure->control;
}
