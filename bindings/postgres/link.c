/* A worker's connection to a database. See components/container/database.h. */
#include "bindings/postgres/server.h"
#include "components/container/database.h"
#include "runtime/base/memory.h"
#include "runtime/base/text.h"

#include <inttypes.h>
#include <stdlib.h>

struct hop_database_link {
    hop_database_url url;
    PGconn *connection; /* May be NULL. */
    /* The application_name while the transaction lasts. The server tells of each change to that, so
     * it shows at no cost if a handler has ended the transaction, even if it has begun another. */
    char mark[48];
    /* What takes its place at a commit, and at no other end. An error takes the mark away too, so
     * only this tells a transaction that has failed from a later one that has. */
    char commit_mark[48];
    uint64_t begun_count;
};

static hop_database_link *open_link(const Twohop__Worker__Plan__Database *database) {
    hop_database_link *link = hop_allocate(1, sizeof *link);
    link->url = (hop_database_url){.text = database->url, .description = database->description};
    return link;
}

static void disconnect(hop_database_link *link) {
    PQfinish(link->connection);
    link->connection = NULL;
}

static void close_link(hop_database_link *link) {
    disconnect(link);
    free(link);
}

/* The classes are: connection exception, insufficient resources, and the server going down. */
static bool is_outage(const hop_database_link *link, const PGresult *failure) {
    const char *state = hop_server_state(failure);
    return PQstatus(link->connection) != CONNECTION_OK || hop_text_starts_with(state, "08") ||
           hop_text_starts_with(state, "53") || hop_text_starts_with(state, "57P");
}

/* `purpose` completes "cannot". In a transaction that has failed, PREPARE answers "ROLLBACK". */
HOP_PRINTF(4, 5)
static bool run(hop_database_link *link, const char *purpose, hop_error *error, const char *format,
                ...) {
    char statement[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(statement, sizeof statement, format, arguments);
    va_end(arguments);

    PGresult *result = PQexec(link->connection, statement);
    bool is_done = PQresultStatus(result) == PGRES_COMMAND_OK &&
                   !hop_text_equals(PQcmdStatus(result), "ROLLBACK");
    if (!is_done && is_outage(link, result))
        hop_error_set(error, HOP_UNREACHABLE, "%s",
                      hop_server_reason(link->connection, result).text);
    else if (!is_done)
        hop_error_set(error, HOP_CONFLICT, "cannot %s: %s", purpose,
                      hop_server_reason(link->connection, result).text);
    PQclear(result);
    return is_done;
}

static bool run_begin(hop_database_link *link, hop_error *error) {
    return run(link, "begin", error,
               "begin; set application_name = '%s'; set local application_name = '%s'",
               link->commit_mark, link->mark);
}

/* A connection that has been idle may have ended long ago, which tells nothing of the server now.
 */
static void *begin(hop_database_link *link, const char *message_id, hop_error *error) {
    snprintf(link->mark, sizeof link->mark, "twohop %s", message_id);
    snprintf(link->commit_mark, sizeof link->commit_mark, "twohop after unit %" PRIu64,
             ++link->begun_count);
    if (link->connection != NULL && run_begin(link, error))
        return link->connection;
    disconnect(link);
    link->connection = hop_server_connect(&link->url, &(uint64_t){0}, error);
    if (link->connection != NULL && run_begin(link, error))
        return link->connection;
    disconnect(link);
    error->code = HOP_UNREACHABLE;
    return NULL;
}

static bool is_named(const hop_database_link *link, const char *mark) {
    const char *name = PQparameterStatus(link->connection, "application_name");
    return name != NULL && hop_text_equals(name, mark);
}

static bool refuse_ended(hop_error *error) {
    return hop_error_set(error, HOP_INVALID,
                         "was committed or rolled back by a handler itself, so its rows may be "
                         "there. Leave COMMIT, ROLLBACK and application_name to twohop");
}

static bool check(hop_database_link *link, hop_error *error) {
    if (is_named(link, link->commit_mark))
        return refuse_ended(error);
    PGTransactionStatusType status = PQtransactionStatus(link->connection);
    if (status == PQTRANS_UNKNOWN)
        return hop_error_set(error, HOP_UNREACHABLE, "the connection is lost: %s",
                             hop_server_reason(link->connection, NULL).text);
    if (status == PQTRANS_INERROR)
        return hop_error_set(error, HOP_CONFLICT,
                             "was left aborted by a statement that failed. Return hop_fail, or "
                             "roll back to a savepoint of the handler's own. libpq says: %s",
                             hop_server_reason(link->connection, NULL).text);
    if (status == PQTRANS_ACTIVE || PQpipelineStatus(link->connection) != PQ_PIPELINE_OFF)
        return hop_error_set(error, HOP_CONFLICT,
                             "was left with a statement running. Read all results, and leave "
                             "pipeline mode, before the handler returns");
    return is_named(link, link->mark) || refuse_ended(error);
}

static bool save(hop_database_link *link, uint32_t depth, hop_error *error) {
    return run(link, "set a savepoint", error, "savepoint twohop_%" PRIu32, depth);
}

/* In a transaction that a handler has ended, an error would hide that from the next check. */
static bool release(hop_database_link *link, uint32_t depth, bool undoes, hop_error *error) {
    if (!check(link, error) && error->code == HOP_INVALID)
        return false;
    if (!undoes)
        return run(link, "end a call", error, "release twohop_%" PRIu32, depth);
    return run(link, "undo a call", error,
               "rollback to twohop_%" PRIu32 "; release twohop_%" PRIu32, depth, depth);
}

/* Only the role that has prepared a branch may commit it, and the engine has that of the URL.
 * Deferred triggers run first, so that they still have a role that the handler has set. */
static bool prepare(hop_database_link *link, const char *branch, hop_error *error) {
    return run(link, "be prepared", error,
               "set constraints all immediate; set local role to default; prepare transaction '%s'",
               branch);
}

static bool commit(hop_database_link *link, hop_error *error) {
    return run(link, "be committed", error, "commit");
}

static void abandon(hop_database_link *link) {
    PGTransactionStatusType status = PQtransactionStatus(link->connection);
    if (status == PQTRANS_INTRANS || status == PQTRANS_INERROR)
        PQclear(PQexec(link->connection, "rollback"));
    if (PQtransactionStatus(link->connection) != PQTRANS_IDLE ||
        PQpipelineStatus(link->connection) != PQ_PIPELINE_OFF)
        disconnect(link);
}

const hop_database_library hop_databases_of_library = {.open = open_link,
                                                       .begin = begin,
                                                       .check = check,
                                                       .save = save,
                                                       .release = release,
                                                       .prepare = prepare,
                                                       .commit = commit,
                                                       .abandon = abandon,
                                                       .close = close_link};
