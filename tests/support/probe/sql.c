/* The actions of a script that use an enlisted database. An argument begins with its name:
 *
 *   row(NAME TEXT)            adds the job's label and TEXT to the table `rows`
 *   rows(NAME)                logs "LABEL sees N rows"
 *   sql(NAME STATEMENT)       fails if the statement does
 *   careless(NAME STATEMENT)  does not look at the result */
#include "script.h"

#include <string.h>
#include <twohop/postgres.h>

static const char *rest_of(const probe_call *call) {
    const char *space = strchr(call->argument, ' ');
    return space == NULL ? "" : space + 1;
}

static hop_status enlist(const probe_call *call, PGconn **connection) {
    int length = (int)strcspn(call->argument, " ");
    return hop_postgres(call->ctx, hop_sprintf(call->ctx, "%.*s", length, call->argument),
                        connection);
}

static hop_status run(const probe_call *call, const char *statement) {
    PGconn *connection = NULL;
    HOP_TRY(enlist(call, &connection));
    PGresult *result = PQexec(connection, statement);
    bool has_failed = PQresultStatus(result) == PGRES_FATAL_ERROR;
    if (PQntuples(result) > 0)
        hop_log(call->ctx, HOP_LOG_INFO, "%s sees %s rows", call->job->label,
                PQgetvalue(result, 0, 0));
    PQclear(result);
    return has_failed ? hop_fail(call->ctx, "%s", PQerrorMessage(connection)) : HOP_OK;
}

static hop_status add_row(const probe_call *call) {
    return run(call, hop_sprintf(call->ctx, "insert into rows values ('%s%s')", call->job->label,
                                 rest_of(call)));
}

static hop_status count_rows(const probe_call *call) {
    return run(call, "select count(*) from rows");
}

static hop_status sql(const probe_call *call) {
    return run(call, rest_of(call));
}

static hop_status careless(const probe_call *call) {
    PGconn *connection = NULL;
    HOP_TRY(enlist(call, &connection));
    PQclear(PQexec(connection, rest_of(call)));
    return HOP_OK;
}

const probe_action probe_sql_actions[] = {
    {"row", add_row}, {"rows", count_rows}, {"sql", sql}, {"careless", careless}, {0},
};
