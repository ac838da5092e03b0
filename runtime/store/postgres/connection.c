#include "runtime/store/postgres/connection.h"

#include "runtime/base/text.h"
#include "runtime/store/postgres/dial.h"

#include <limits.h>
#include <poll.h>

#define BINARY_FORMAT 1
#define LONGEST_SILENCE_MS 30000
#define POLL_MS 100
#define OLDEST_SERVER_VERSION 120000

/* ---- Errors */

static bool lose(hop_postgres_connection *connection, const char *message, hop_error *error) {
    hop_error_set(error, HOP_STORE_FAILED, "the connection to %s is lost: %s",
                  connection->url->description, hop_postgres_reason_in(message).text);
    connection->loss = *error;
    hop_postgres_close(connection);
    return false;
}

static const char *field_of(const PGresult *failure, int field) {
    const char *text = PQresultErrorField(failure, field);
    return text == NULL ? "" : text;
}

/* The detail is left out, as it may quote a row. */
static void explain_failure(const hop_postgres_connection *connection, const PGresult *failure,
                            hop_error *error) {
    const char *primary = field_of(failure, PG_DIAG_MESSAGE_PRIMARY);
    hop_error_set(
        error, HOP_STORE_FAILED, "%s says: %s", connection->url->description,
        hop_postgres_reason_in(*primary != '\0' ? primary : PQresultErrorMessage(failure)).text);
}

/* ---- Pipelines */

/* A send fails only with its connection, or for want of memory. To finish the pipeline would then
 * commit a part of it. */
static void check_sent(hop_postgres_connection *connection, int is_sent) {
    if (!is_sent)
        lose(connection, "a statement could not be sent", &(hop_error){0});
}

void hop_postgres_prepare(hop_postgres_connection *connection, hop_statement statement) {
    check_sent(connection,
               PQsendPrepare(connection->libpq, statement.name, statement.text, 0, NULL));
}

void hop_postgres_send(hop_postgres_connection *connection, hop_statement statement,
                       hop_arguments arguments) {
    const char *values[HOP_MAX_ARGUMENTS] = {0};
    int sizes[HOP_MAX_ARGUMENTS] = {0};
    int formats[HOP_MAX_ARGUMENTS] = {0};
    int count = 0;
    for (; count < HOP_MAX_ARGUMENTS && arguments.items[count].data != NULL; count++) {
        values[count] = (const char *)arguments.items[count].data;
        sizes[count] = (int)arguments.items[count].size;
        formats[count] = BINARY_FORMAT;
    }
    PGconn *libpq = connection->libpq;
    check_sent(connection, statement.name != NULL
                               ? PQsendQueryPrepared(libpq, statement.name, count, values, sizes,
                                                     formats, BINARY_FORMAT)
                               : PQsendQueryParams(libpq, statement.text, count, NULL, values,
                                                   sizes, formats, BINARY_FORMAT));
}

static bool has_waited_enough(const hop_postgres_connection *connection, uint64_t silence_ms) {
    return silence_ms >= LONGEST_SILENCE_MS ||
           (silence_ms >= HOP_POSTGRES_STOP_PATIENCE_MS && hop_is_stopping(connection->stop_check));
}

/* Silence is counted in polls, so time that this process spends frozen is not held against the
 * server. It reads after a quiet poll too, since TLS may hold input that the socket does not show.
 */
static bool await_result(hop_postgres_connection *connection, hop_error *error) {
    PGconn *libpq = connection->libpq;
    for (uint64_t silence_ms = 0; PQisBusy(libpq);) {
        int has_output = PQflush(libpq);
        if (has_output < 0)
            return lose(connection, PQerrorMessage(libpq), error);
        if (!PQisBusy(libpq)) /* Flushing reads as well. */
            break;
        struct pollfd socket = {PQsocket(libpq), has_output ? POLLIN | POLLOUT : POLLIN, 0};
        silence_ms = poll(&socket, 1, POLL_MS) == 0 ? silence_ms + POLL_MS : 0;
        if (!PQconsumeInput(libpq))
            return lose(connection, PQerrorMessage(libpq), error);
        if (has_waited_enough(connection, silence_ms))
            return lose(connection, "the server does not answer", error);
    }
    return PQstatus(libpq) == CONNECTION_OK || lose(connection, PQerrorMessage(libpq), error);
}

/* Keeps the first failure of a pipeline, or else its latest result. */
static PGresult *keep_telling_result(PGresult *kept, PGresult *next) {
    bool is_failed = kept != NULL && PQresultStatus(kept) == PGRES_FATAL_ERROR;
    bool keeps_earlier = next == NULL || is_failed;
    PQclear(keeps_earlier ? next : kept);
    return keeps_earlier ? kept : next;
}

static bool collect_results(hop_postgres_connection *connection, PGresult **kept,
                            hop_error *error) {
    while (await_result(connection, error)) {
        PGresult *next = PQgetResult(connection->libpq);
        if (next != NULL && PQresultStatus(next) == PGRES_PIPELINE_SYNC) {
            PQclear(next);
            return !connection->is_unreplicated ||
                   lose(connection, "the wait for a synchronous replica has been cancelled", error);
        }
        *kept = keep_telling_result(*kept, next);
    }
    return false;
}

PGresult *hop_postgres_finish(hop_postgres_connection *connection, hop_error *error) {
    if (!PQpipelineSync(connection->libpq)) {
        lose(connection, "a statement could not be sent", error);
        return NULL;
    }
    PGresult *result = NULL;
    bool is_whole = collect_results(connection, &result, error);
    if (is_whole && PQresultStatus(result) != PGRES_FATAL_ERROR)
        return result;

    const char *last_words = field_of(result, PG_DIAG_MESSAGE_PRIMARY);
    if (is_whole)
        explain_failure(connection, result, error);
    else if (*last_words != '\0')
        lose(connection, last_words, error);
    PQclear(result);
    return NULL;
}

bool hop_postgres_complete(hop_postgres_connection *connection, hop_error *error) {
    PGresult *result = hop_postgres_finish(connection, error);
    bool is_done = result != NULL;
    PQclear(result);
    return is_done;
}

PGresult *hop_postgres_ask(hop_postgres_connection *connection, hop_statement statement,
                           hop_arguments arguments, hop_error *error) {
    hop_postgres_send(connection, statement, arguments);
    return hop_postgres_finish(connection, error);
}

hop_bytes hop_postgres_bytes(const PGresult *result, int row, int column) {
    return hop_bytes_at(PQgetvalue(result, row, column), (size_t)PQgetlength(result, row, column));
}

uint64_t hop_postgres_number(const PGresult *result, int row, int column) {
    hop_bytes big_endian = hop_postgres_bytes(result, row, column);
    uint64_t number = 0;
    for (size_t index = 0; index < big_endian.size; index++)
        number = number << CHAR_BIT | big_endian.data[index];
    return number;
}

int hop_postgres_descriptor(const hop_postgres_connection *connection) {
    return PQsocket(connection->libpq);
}

bool hop_postgres_listen(hop_postgres_connection *connection, hop_error *error) {
    struct pollfd socket = {hop_postgres_descriptor(connection), POLLIN, 0};
    while (poll(&socket, 1, 0) > 0)
        if (!PQconsumeInput(connection->libpq))
            return lose(connection, PQerrorMessage(connection->libpq), error);
    return true;
}

/* ---- Opening */

/* Whatever the server, the database or the user has set: a commit waits for the disk and for any
 * synchronous replica, warnings arrive, nothing times a turn out, a dead client is noticed, and
 * every plan goes by the key, however empty the table was when it was made. Settings that this
 * server does not know are left out. */
static const hop_statement configure = {
    .text =
        "select current_setting('fsync')::boolean, current_setting('track_activities')::boolean, "
        "count(set_config(name, wanted, false)) "
        "from (values "
        "('search_path', quote_ident($1)), "
        "('synchronous_commit', "
        "regexp_replace(current_setting('synchronous_commit'), 'off|local', 'on')), "
        "('client_min_messages', 'warning'), "
        "('default_transaction_isolation', 'read committed'), "
        "('statement_timeout', '0'), ('lock_timeout', '0'), ('transaction_timeout', '0'), "
        "('idle_in_transaction_session_timeout', '0'), ('idle_session_timeout', '0'), "
        "('tcp_keepalives_idle', '5'), ('tcp_keepalives_interval', '1'), "
        "('tcp_keepalives_count', '5'), "
        "('enable_seqscan', 'off'), ('enable_bitmapscan', 'off'), ('enable_hashjoin', 'off'), "
        "('enable_mergejoin', 'off'), ('jit', 'off'), ('max_parallel_workers_per_gather', '0'), "
        "('plan_cache_mode', 'force_generic_plan')"
        ") as settings (name, wanted) where current_setting(name, true) is not null"};

/* A cancelled wait for a replica ends in success, with a warning that has no code of its own. Its
 * words depend on the server's language, and the name of its function does not. */
static void hear_notice(void *self, const PGresult *notice) {
    hop_postgres_connection *connection = self;
    connection->is_unreplicated |=
        hop_text_equals(field_of(notice, PG_DIAG_SOURCE_FUNCTION), "SyncRepWaitForLSN");
}

bool hop_postgres_refuse_unsynced(hop_postgres_connection *connection, hop_error *error) {
    hop_error_set(error, HOP_STORE_FAILED,
                  "%s has fsync off, and so could lose what has been confirmed. "
                  "Set \"fsync = on\" in the server's postgresql.conf",
                  connection->url->description);
    connection->loss = *error;
    hop_postgres_close(connection);
    return false;
}

static bool check_server(hop_postgres_connection *connection, hop_error *error) {
    const char *description = connection->url->description;
    if (PQserverVersion(connection->libpq) < OLDEST_SERVER_VERSION)
        return hop_error_set(error, HOP_STORE_FAILED,
                             "%s is on too old a server. Upgrade it to PostgreSQL 12 or later",
                             description);
    PGresult *result = hop_postgres_ask(
        connection, configure, HOP_ARGUMENTS(hop_bytes_of_text(connection->schema)), error);
    if (result == NULL)
        return false;
    bool syncs = hop_postgres_number(result, 0, 0);
    connection->is_tracked = hop_postgres_number(result, 0, 1);
    PQclear(result);
    return syncs || hop_postgres_refuse_unsynced(connection, error);
}

bool hop_postgres_open(hop_postgres_connection *connection, hop_error *error) {
    connection->libpq = hop_postgres_dial(connection->url, error);
    if (connection->libpq == NULL)
        return false;
    connection->is_unreplicated = false;
    PQsetNoticeReceiver(connection->libpq, hear_notice, connection);
    if (PQsetnonblocking(connection->libpq, true) != 0 || !PQenterPipelineMode(connection->libpq))
        return lose(connection, PQerrorMessage(connection->libpq), error);
    if (check_server(connection, error))
        return true;
    hop_postgres_close(connection);
    return false;
}

void hop_postgres_close(hop_postgres_connection *connection) {
    PQfinish(connection->libpq);
    connection->libpq = NULL;
}
