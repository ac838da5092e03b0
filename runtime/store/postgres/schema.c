#include "runtime/store/postgres/schema.h"

#include "runtime/store/postgres/control.h"
#include "runtime/store/postgres/rows.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#define TABLE_COUNT 2

typedef struct {
    bool has_schema;
    bool may_create;
    uint64_t table_count;
    bool may_use;
    bool is_logged;
} findings;

hop_schema_name hop_postgres_schema_name(const char *module) {
    hop_schema_name name;
    if (snprintf(name.text, sizeof name.text, "twohop_%s", module) >= (int)sizeof name.text)
        snprintf(name.text, sizeof name.text, "twohop_%.39s_%016" PRIx64, module,
                 (uint64_t)XXH3_64bits(module, strlen(module)));
    return name;
}

static const hop_statement survey = {
    .text = "select bool_or(own.oid is not null), "
            "bool_or(coalesce(has_schema_privilege(own.oid, 'create') and "
            "has_schema_privilege(own.oid, 'usage'), "
            "has_database_privilege(current_database(), 'create'))), "
            "count(distinct tables.oid), "
            "bool_and(has_schema_privilege(own.oid, 'usage') and "
            "has_table_privilege(tables.oid, needed)), "
            "bool_and(tables.relpersistence = 'p') "
            "from unnest(array['select', 'insert', 'update', 'delete']) as needed "
            "left join pg_namespace as own on own.nspname = $1::text "
            "left join pg_class as tables on tables.relnamespace = own.oid "
            "and tables.relname in ('control', 'records')"};

static bool look(hop_postgres_connection *connection, findings *found, hop_error *error) {
    PGresult *result = hop_postgres_ask(
        connection, survey, HOP_ARGUMENTS(hop_bytes_of_text(connection->schema)), error);
    if (result == NULL)
        return false;
    *found = (findings){.has_schema = hop_postgres_number(result, 0, 0),
                        .may_create = hop_postgres_number(result, 0, 1),
                        .table_count = hop_postgres_number(result, 0, 2),
                        .may_use = hop_postgres_number(result, 0, 3),
                        .is_logged = hop_postgres_number(result, 0, 4)};
    PQclear(result);
    return true;
}

/* Nearly every row of a queue is soon dead, so the vacuum comes early and works fast. It does not
 * cut the file short, for which it would lock the engine out. Values are not compressed, which
 * would cost more time than writing them. The one row of `control` has a key because a long
 * transaction leaves that table with many pages. */
static const hop_statement table_makers[] = {
    {.text = "create table records (key bytea primary key, value bytea not null) with ("
             "autovacuum_vacuum_threshold = 10000, autovacuum_vacuum_scale_factor = 0.02, "
             "autovacuum_vacuum_cost_limit = 2000, vacuum_truncate = off, "
             "toast.vacuum_truncate = off)"},
    {.text = "alter table records alter key set storage plain, alter value set storage external"},
    {.text = "create table control (id integer primary key default 1 check (id = 1), "
             "layout integer not null, state text not null, "
             "store_id text not null default "
             "left(encode(sha256((random()::text || clock_timestamp()::text)::bytea), 'hex'), 32), "
             "holder text not null default '', holder_pid integer not null default 0, "
             "epoch bigint not null default 0, "
             "commits bigint not null default 0, beats bigint not null default 0, "
             "used bigint not null default 0, mover text not null default '') "
             "with (vacuum_truncate = off)"},
};

static const hop_statement insert_control = {
    .text = "insert into control (layout, state) values ($1::bigint, $2)"};

/* A module's name has no character that would have to be escaped. */
static bool create(hop_postgres_connection *connection, findings found, const char *state,
                   hop_error *error) {
    char create_schema[sizeof "create schema \"\"" + sizeof(hop_schema_name)];
    snprintf(create_schema, sizeof create_schema, "create schema \"%s\"", connection->schema);
    if (!found.has_schema)
        hop_postgres_send(connection, (hop_statement){.text = create_schema}, HOP_NO_ARGUMENTS);
    for (size_t index = 0; index < HOP_COUNT(table_makers); index++)
        hop_postgres_send(connection, table_makers[index], HOP_NO_ARGUMENTS);
    hop_postgres_send(connection, insert_control,
                      HOP_ARGUMENTS(HOP_BIGINT(HOP_POSTGRES_LAYOUT), hop_bytes_of_text(state)));
    return hop_postgres_complete(connection, error);
}

static bool refuse_for_rights(const hop_postgres_connection *connection, findings found,
                              hop_error *error) {
    const char *user = PQuser(connection->libpq);
    const char *schema = connection->schema;
    const char *description = connection->url->description;
    if (!found.has_schema)
        return hop_error_set(error, HOP_STORE_FAILED,
                             "user \"%s\" has no permission to create a schema in %s. Have its "
                             "owner run: create schema \"%s\" authorization \"%s\"",
                             user, description, schema, user);
    return hop_error_set(error, HOP_STORE_FAILED,
                         "user \"%s\" has no permission to work in schema \"%s\" of %s. Connect "
                         "as the schema's owner, or have it run: grant all on schema \"%s\" to "
                         "\"%s\"; grant all on all tables in schema \"%s\" to \"%s\"",
                         user, schema, description, schema, user, schema, user);
}

static bool check(const hop_postgres_connection *connection, findings found, hop_error *error) {
    const char *description = connection->url->description;
    if (found.table_count == 0)
        return hop_error_set(
            error, HOP_CONFLICT,
            "the store is not in %s, which has no tables in schema \"%s\". Correct the URL, or to "
            "start with an empty store, name a new directory with --data",
            description, connection->schema);
    if (found.table_count < TABLE_COUNT)
        return hop_error_set(error, HOP_STORE_FAILED,
                             "schema \"%s\" of %s has lost one of its tables, control and records. "
                             "Restore a backup",
                             connection->schema, description);
    if (!found.may_use)
        return refuse_for_rights(connection, found, error);
    return found.is_logged ||
           hop_error_set(error, HOP_STORE_FAILED,
                         "schema \"%s\" of %s has an unlogged table, which a crash would empty. "
                         "Mend it with \"alter table ... set logged\"",
                         connection->schema, description);
}

static bool require_tables(hop_postgres_connection *connection, const char *first_state,
                           hop_error *error) {
    findings found;
    if (!look(connection, &found, error))
        return false;
    if (found.table_count > 0 || first_state == NULL)
        return check(connection, found, error);
    if (!found.may_create)
        return refuse_for_rights(connection, found, error);
    if (create(connection, found, first_state, error))
        return true;
    /* Of two engines that start at once, one fails here once the other has made the tables. */
    return look(connection, &found, &(hop_error){0}) && found.table_count > 0 &&
           check(connection, found, error);
}

/* Preparing waits for a table that is locked. The server has to give up before the client does, or
 * each new try would leave a process behind. */
static bool prepare_statements(hop_postgres_connection *connection, hop_error *error) {
    hop_statement limit_wait = {.text = "select set_config('lock_timeout', '10s', true)"};
    hop_postgres_send(connection, limit_wait, HOP_NO_ARGUMENTS);
    hop_control_prepare(connection);
    hop_rows_prepare(connection);
    return hop_postgres_complete(connection, error);
}

bool hop_postgres_enter(hop_postgres_connection *connection, const char *first_state,
                        hop_error *error) {
    if (hop_postgres_open(connection, error) && require_tables(connection, first_state, error) &&
        prepare_statements(connection, error))
        return true;
    hop_postgres_close(connection);
    return false;
}
