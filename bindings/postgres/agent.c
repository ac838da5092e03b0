#include "bindings/postgres/agent.h"

#include "runtime/base/text.h"

#include <poll.h>
#include <stdlib.h>

#define LONGEST_SILENCE_MS 30000
#define UNDEFINED_OBJECT "42704"

static const char survey[] = "select gid from pg_catalog.pg_prepared_xacts "
                             "where database = current_database() and gid like 'twohop:%'";

void hop_commissions_free(hop_commissions *commissions) {
    for (hop_commission *first; (first = STAILQ_FIRST(commissions)) != NULL;) {
        STAILQ_REMOVE_HEAD(commissions, link);
        hop_arena_free(&first->arena);
        free(first);
    }
}

bool hop_agent_connect(hop_agent *agent, hop_error *error) {
    if (agent->connection == NULL)
        agent->connection = hop_server_connect(agent->url, &agent->prepared_limit, error);
    return agent->connection != NULL;
}

void hop_agent_disconnect(hop_agent *agent) {
    PQfinish(agent->connection);
    agent->connection = NULL;
}

static bool await_result(const hop_agent *agent) {
    while (PQisBusy(agent->connection)) {
        struct pollfd watched[] = {{.fd = PQsocket(agent->connection), .events = POLLIN},
                                   {.fd = agent->stop_signal, .events = POLLIN}};
        if (poll(watched, 2, LONGEST_SILENCE_MS) == 0 || watched[1].revents != 0 ||
            !PQconsumeInput(agent->connection))
            return false;
    }
    return true;
}

/* Returns NULL, and has disconnected, if nobody knows what has become of the statement. */
static PGresult *ask(hop_agent *agent, const char *statement, hop_error *error) {
    PGconn *connection = agent->connection;
    PGresult *result =
        PQsendQuery(connection, statement) && await_result(agent) ? PQgetResult(connection) : NULL;
    if (result != NULL && await_result(agent)) {
        PQclear(PQgetResult(connection));
        if (PQstatus(connection) == CONNECTION_OK)
            return result;
    }
    hop_error_set(error, HOP_UNREACHABLE, "the connection is lost: %s",
                  PQstatus(connection) == CONNECTION_OK
                      ? "the server does not answer"
                      : hop_server_reason(connection, result).text);
    PQclear(result);
    hop_agent_disconnect(agent);
    return NULL;
}

static const char *statement_of(hop_commission *commission) {
    const hop_database_order *order = &commission->report.order;
    if (order->verb == HOP_SURVEY)
        return survey;
    return hop_arena_printf(&commission->arena, "%s prepared '%s'",
                            order->verb == HOP_COMMIT_BRANCH ? "commit" : "rollback",
                            hop_branch_name_format(order->branch).text);
}

static void read_survey(const PGresult *result, hop_commission *commission) {
    hop_branch_name *names =
        HOP_NEW_ARRAY(&commission->arena, hop_branch_name, (size_t)PQntuples(result));
    size_t count = 0;
    for (int row = 0; row < PQntuples(result); row++)
        count += hop_branch_name_parse(PQgetvalue(result, row, 0), &names[count]);
    commission->report.prepared = names;
    commission->report.prepared_count = count;
}

static bool try_once(hop_agent *agent, hop_commission *commission, hop_error *error) {
    PGresult *result =
        hop_agent_connect(agent, error) ? ask(agent, statement_of(commission), error) : NULL;
    if (result == NULL)
        return false;
    hop_database_report *report = &commission->report;
    report->prepared_limit = agent->prepared_limit;
    report->was_gone = hop_text_equals(hop_server_state(result), UNDEFINED_OBJECT);
    bool is_done = PQresultStatus(result) != PGRES_FATAL_ERROR || report->was_gone;
    if (!is_done)
        hop_error_set(error, HOP_CONFLICT, "%s", hop_server_reason(agent->connection, result).text);
    else if (report->order.verb == HOP_SURVEY)
        read_survey(result, commission);
    PQclear(result);
    return is_done;
}

static bool is_stopping(const hop_agent *agent) {
    return poll(&(struct pollfd){.fd = agent->stop_signal, .events = POLLIN}, 1, 0) > 0;
}

/* A connection that has been idle may have ended long ago, so its loss earns a second try. */
void hop_agent_carry_out(hop_agent *agent, hop_commission *commission) {
    bool was_connected = agent->connection != NULL;
    hop_error error;
    if (try_once(agent, commission, &error))
        return;
    if (!was_connected || agent->connection != NULL || is_stopping(agent) ||
        !try_once(agent, commission, &error))
        commission->report.failure = hop_text_keep(&commission->arena, error.text);
    commission->report.was_gone = false; /* The first try may have done that. */
}
