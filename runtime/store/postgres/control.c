#include "runtime/store/postgres/control.h"

#include "runtime/base/text.h"

#include <inttypes.h>

/* The lock's key is "2hop" in ASCII, and the id of the table. So no two stores share one. */
#define LOCK_CLASS "845705072"
#define LOCK_KEY LOCK_CLASS ", 'control'::regclass::oid::integer"
#define LOCKER                                                                                     \
    "(select pid from pg_locks where locktype = 'advisory' and granted and objsubid = 2 "          \
    "and classid = " LOCK_CLASS " and objid = 'control'::regclass "                                \
    "and database = (select oid from pg_database where datname = current_database()))"

static const hop_statement read_control = {
    .name = "read_control",
    .text = "select layout, store_id, state, holder, mover, epoch, commits, beats, used, "
            "holder_pid, current_setting('fsync')::boolean, "
            "pg_backend_pid(), locker.pid, activity.query_start, activity.is_working "
            "from control left join " LOCKER " as locker on true "
            "left join lateral (select query_start, "
            "state = 'active' and wait_event_type is distinct from 'Client' as is_working "
            "from pg_stat_get_activity(locker.pid) where pid = locker.pid) as activity on true "
            "where id = 1"};

enum {
    LAYOUT,
    STORE_ID,
    STATE,
    HOLDER,
    MOVER,
    EPOCH,
    COMMITS,
    BEATS,
    USED,
    HOLDER_PROCESS,
    SYNCS,
    OWN_PROCESS,
    LOCKER_PROCESS,
    LOCKER_STATEMENT,
    IS_LOCKER_WORKING,
};

/* SQL has no statement that raises an error, but a division by zero does. */
static const hop_statement fence = {
    .name = "fence",
    .text = "with passed as (update control set commits = commits + 1, used = $3 "
            "where id = 1 and epoch = $1 and commits = $2 "
            "and current_setting('fsync')::boolean returning epoch) "
            "select 1 / count(*) as twohop_fence from passed"};

static const hop_statement beat = {
    .name = "beat",
    .text = "update control set beats = beats + 1, holder_pid = pg_backend_pid() "
            "where id = 1 and epoch = $1"};

void hop_control_prepare(hop_postgres_connection *connection) {
    hop_postgres_prepare(connection, read_control);
    hop_postgres_prepare(connection, fence);
    hop_postgres_prepare(connection, beat);
}

static bool check_layout(const hop_postgres_connection *connection, const PGresult *result,
                         hop_error *error) {
    if (PQntuples(result) != 1)
        return hop_error_set(error, HOP_STORE_FAILED,
                             "table control in schema \"%s\" of %s has %d rows, not one. Restore "
                             "a backup",
                             connection->schema, connection->url->description, PQntuples(result));
    uint64_t layout = hop_postgres_number(result, 0, LAYOUT);
    return layout <= HOP_POSTGRES_LAYOUT ||
           hop_error_set(error, HOP_CONFLICT,
                         "schema \"%s\" of %s has layout %" PRIu64 ", and this twohop knows "
                         "layouts up to %d. Run the newer release that made it",
                         connection->schema, connection->url->description, layout,
                         HOP_POSTGRES_LAYOUT);
}

static void unpack(const PGresult *result, hop_control *control) {
    snprintf(control->store_id, sizeof control->store_id, "%s", PQgetvalue(result, 0, STORE_ID));
    snprintf(control->state, sizeof control->state, "%s", PQgetvalue(result, 0, STATE));
    snprintf(control->holder, sizeof control->holder, "%s", PQgetvalue(result, 0, HOLDER));
    snprintf(control->mover, sizeof control->mover, "%s", PQgetvalue(result, 0, MOVER));
    control->epoch = hop_postgres_number(result, 0, EPOCH);
    control->commit_count = hop_postgres_number(result, 0, COMMITS);
    control->beat_count = hop_postgres_number(result, 0, BEATS);
    control->used = hop_postgres_number(result, 0, USED);
    control->holder_process = hop_postgres_number(result, 0, HOLDER_PROCESS);
    control->own_process = hop_postgres_number(result, 0, OWN_PROCESS);
    control->locker = hop_postgres_number(result, 0, LOCKER_PROCESS);
    control->locker_statement_us = hop_postgres_number(result, 0, LOCKER_STATEMENT);
    control->is_locker_working = hop_postgres_number(result, 0, IS_LOCKER_WORKING);
}

bool hop_control_read(hop_postgres_connection *connection, hop_control *control, hop_error *error) {
    PGresult *result = hop_postgres_ask(connection, read_control, HOP_NO_ARGUMENTS, error);
    bool is_read =
        result != NULL && check_layout(connection, result, error) &&
        (hop_postgres_number(result, 0, SYNCS) || hop_postgres_refuse_unsynced(connection, error));
    if (is_read)
        unpack(result, control);
    PQclear(result);
    return is_read;
}

bool hop_control_check_ready(const hop_postgres_connection *connection, const hop_control *control,
                             hop_error *error) {
    const char *description = connection->url->description;
    if (hop_text_equals(control->state, HOP_STORE_READY))
        return true;
    if (hop_text_equals(control->state, HOP_STORE_MOVED))
        return hop_error_set(error, HOP_CONFLICT,
                             "the store has moved from %s to %s. Run the module there, or move "
                             "the store back",
                             description, control->mover);
    return hop_error_set(error, HOP_CONFLICT,
                         "a move of the store %s %s has not ended. Run \"twohop store move\" "
                         "again%s%s",
                         hop_text_equals(control->state, HOP_STORE_ARRIVING) ? "to" : "from",
                         description, *control->mover == '\0' ? "" : ", in ", control->mover);
}

bool hop_control_lock(hop_postgres_connection *connection, bool *is_locked, hop_error *error) {
    hop_statement lock = {.text = "select pg_try_advisory_lock(" LOCK_KEY ")"};
    PGresult *result = hop_postgres_ask(connection, lock, HOP_NO_ARGUMENTS, error);
    if (result == NULL)
        return false;
    *is_locked = hop_postgres_number(result, 0, 0);
    PQclear(result);
    return true;
}

bool hop_control_unlock(hop_postgres_connection *connection, hop_error *error) {
    hop_statement unlock = {.text = "select pg_advisory_unlock(" LOCK_KEY ")"};
    hop_postgres_send(connection, unlock, HOP_NO_ARGUMENTS);
    return hop_postgres_complete(connection, error);
}

bool hop_control_evict(hop_postgres_connection *connection, uint64_t locker, hop_error *error) {
    hop_statement evict = {.text = "select pg_terminate_backend(pid) from " LOCKER " as locker "
                                   "where pid = $1::bigint"};
    hop_postgres_send(connection, evict, HOP_ARGUMENTS(HOP_BIGINT(locker)));
    return hop_postgres_complete(connection, error);
}

void hop_control_raise_epoch(hop_postgres_connection *connection, uint64_t epoch,
                             const char *holder) {
    hop_statement raise = {.text = "update control set epoch = epoch + 1, holder = $2, "
                                   "holder_pid = pg_backend_pid() where id = 1 and epoch = $1"};
    hop_postgres_send(connection, raise,
                      HOP_ARGUMENTS(HOP_BIGINT(epoch), hop_bytes_of_text(holder)));
}

void hop_control_beat(hop_postgres_connection *connection, uint64_t epoch) {
    hop_postgres_send(connection, beat, HOP_ARGUMENTS(HOP_BIGINT(epoch)));
}

void hop_control_resign(hop_postgres_connection *connection, uint64_t epoch) {
    hop_statement resign = {.text = "update control set holder = '' where id = 1 and epoch = $1"};
    hop_postgres_send(connection, resign, HOP_ARGUMENTS(HOP_BIGINT(epoch)));
}

void hop_control_fence(hop_postgres_connection *connection, uint64_t epoch, uint64_t commit_count,
                       uint64_t used) {
    hop_postgres_send(connection, fence,
                      HOP_ARGUMENTS(HOP_BIGINT(epoch), HOP_BIGINT(commit_count), HOP_BIGINT(used)));
}

void hop_control_set_state(hop_postgres_connection *connection, const char *state,
                           const char *mover) {
    hop_statement set_state = {.text = "update control set state = $1, mover = $2 where id = 1"};
    hop_postgres_send(connection, set_state,
                      HOP_ARGUMENTS(hop_bytes_of_text(state), hop_bytes_of_text(mover)));
}
