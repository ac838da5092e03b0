#include "bindings/postgres/server.h"

#include <stdlib.h>

/* The server is to notice a client that has died, even while it waits for a lock, since until then
 * it keeps the locks of that client. Settings that it does not know are left out. */
static const char configure[] =
    "select current_setting('max_prepared_transactions'), count(set_config(name, wanted, false)) "
    "from (values ('client_connection_check_interval', '500'), ('tcp_keepalives_idle', '5'), "
    "('tcp_keepalives_interval', '1'), ('tcp_keepalives_count', '5')"
    ") as settings (name, wanted) where current_setting(name, true) is not null";

const char *hop_server_state(const PGresult *result) {
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    return state == NULL ? "" : state;
}

hop_postgres_reason hop_server_reason(const PGconn *connection, const PGresult *failure) {
    const char *primary = PQresultErrorField(failure, PG_DIAG_MESSAGE_PRIMARY);
    return hop_postgres_reason_in(primary != NULL ? primary : PQerrorMessage(connection));
}

static bool read_limit(PGconn *connection, const hop_database_url *url, uint64_t *limit,
                       hop_error *error) {
    PGresult *result = PQexec(connection, configure);
    bool has_answered = PQresultStatus(result) == PGRES_TUPLES_OK;
    *limit = has_answered ? strtoull(PQgetvalue(result, 0, 0), NULL, 10) : 0;
    if (!has_answered)
        hop_error_set(error, HOP_UNREACHABLE, "%s says: %s", url->description,
                      hop_server_reason(connection, result).text);
    else if (*limit == 0)
        hop_error_set(error, HOP_INVALID,
                      "the server of %s allows no prepared transactions. Set "
                      "\"max_prepared_transactions = 200\" in its postgresql.conf, and restart it",
                      url->description);
    PQclear(result);
    return *limit > 0;
}

PGconn *hop_server_connect(const hop_database_url *url, uint64_t *prepared_limit,
                           hop_error *error) {
    PGconn *connection = hop_postgres_dial(url, error);
    if (connection == NULL) {
        error->code = HOP_UNREACHABLE;
        return NULL;
    }
    if (read_limit(connection, url, prepared_limit, error))
        return connection;
    PQfinish(connection);
    return NULL;
}
