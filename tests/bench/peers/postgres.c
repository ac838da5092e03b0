/* PostgreSQL: a table for each queue, taken in batches with SKIP LOCKED, by prepared statements.
 * The server makes the bodies itself, which spares it their way in. */
#include "runtime/base/bounds.h"
#include "tests/bench/must.h"
#include "tests/bench/peers/peer.h"

#include <inttypes.h>
#include <libpq-fe.h>
#include <unistd.h>

#define BINARY_FORMAT 1
#define EMPTY_QUEUE_PAUSE_US 500
#define TAKE_FROM(table)                                                                           \
    "delete from " table " where id = any(array(select id from " table                             \
    " where id >= $2 order by id limit $1 for update skip locked)) returning body"

typedef struct {
    char text[24];
} decimal;

static decimal decimal_of(uint64_t number) {
    decimal result;
    snprintf(result.text, sizeof result.text, "%" PRIu64, number);
    return result;
}

static PGresult *checked(PGresult *result) {
    must(PQresultStatus(result) == PGRES_COMMAND_OK || PQresultStatus(result) == PGRES_TUPLES_OK,
         PQresultErrorMessage(result));
    return result;
}

static PGconn *connect_to(const peer_order *order) {
    decimal port = decimal_of(order->port);
    PGconn *connection = PQsetdbLogin(
        "127.0.0.1", port.text, "-c enable_seqscan=off -c jit=off -c client_min_messages=error",
        NULL, "postgres", "postgres", NULL);
    must(PQstatus(connection) == CONNECTION_OK, PQerrorMessage(connection));
    return connection;
}

static PGconn *prepare(const peer_order *order, const char *statement) {
    PGconn *connection = connect_to(order);
    PQclear(checked(PQprepare(connection, "", statement, 0, NULL)));
    return connection;
}

static void set_up(const peer_order *order) {
    PQclear(
        checked(PQexec(connect_to(order), "drop table if exists a, b;"
                                          "create table a(id bigint primary key, body bytea);"
                                          "create table b(id bigserial primary key, body bytea)")));
}

static void produce(const peer_order *order) {
    PGconn *connection =
        prepare(order, "insert into a select n, int8send(n) || decode(repeat('00', 248), 'hex') "
                       "from generate_series($1::bigint, $2::bigint) n");
    for (uint64_t sent = 0; sent < order->count; sent += order->window) {
        decimal first = decimal_of(sent);
        decimal last = decimal_of(hop_min(sent + order->window, order->count) - 1);
        const char *bounds[] = {first.text, last.text};
        PQclear(checked(PQexecPrepared(connection, "", 2, bounds, NULL, NULL, BINARY_FORMAT)));
    }
}

/* Runs the statement until it has taken every message, and notes the rows that it returns. */
static void drain(const peer_order *order, const char *statement) {
    PGconn *connection = prepare(order, statement);
    decimal batch = decimal_of(STAGE_BATCH);

    for (uint64_t done = 0; done < order->count;) {
        decimal lowest_id =
            decimal_of(done); /* So it need not step over the rows it has deleted. */
        const char *bounds[] = {batch.text, lowest_id.text};
        PGresult *result =
            checked(PQexecPrepared(connection, "", 2, bounds, NULL, NULL, BINARY_FORMAT));
        for (int row = 0; row < PQntuples(result); row++)
            tally_note(order->arrivals,
                       label_read(hop_bytes_at(PQgetvalue(result, row, 0),
                                               (size_t)PQgetlength(result, row, 0))));
        uint64_t taken = strtoull(PQcmdTuples(result), NULL, 10);
        PQclear(result);
        done += taken;
        if (taken == 0)
            usleep(EMPTY_QUEUE_PAUSE_US);
    }
}

static void forward(const peer_order *order) {
    drain(order, "with taken as (" TAKE_FROM("a") ") insert into b(body) select body from taken");
}

static void finish(const peer_order *order) {
    drain(order, TAKE_FROM("b"));
}

const peer postgres_peer = {"postgres", set_up, produce, forward, finish};
