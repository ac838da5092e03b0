/* A bare loop of BEGIN, INSERT, PREPARE TRANSACTION and COMMIT PREPARED on each of several
 * connections. It prints the seconds. Usage: two-phase-loop URL CONNECTIONS COUNT */
#include "runtime/base/clock.h"
#include "tests/bench/must.h"

#include <libpq-fe.h>
#include <pthread.h>
#include <stdatomic.h>

#define MOST_CONNECTIONS 64

typedef struct {
    pthread_t thread;
    PGconn *connection;
    atomic_long *left_count;
} loop;

static void run(PGconn *connection, const char *statement, const char *value) {
    PGresult *result = value == NULL
                           ? PQexec(connection, statement)
                           : PQexecParams(connection, statement, 1, NULL, &value, NULL, NULL, 0);
    must(PQresultStatus(result) == PGRES_COMMAND_OK, PQerrorMessage(connection));
    PQclear(result);
}

static void *go_round(void *argument) {
    const loop *self = argument;
    for (long number; (number = --*self->left_count) >= 0;) {
        char text[64];
        run(self->connection, "begin", NULL);
        snprintf(text, sizeof text, "%ld", number);
        run(self->connection, "insert into rows values ($1)", text);
        snprintf(text, sizeof text, "prepare transaction '%ld'", number);
        run(self->connection, text, NULL);
        snprintf(text, sizeof text, "commit prepared '%ld'", number);
        run(self->connection, text, NULL);
    }
    return NULL;
}

int main(int argc, char **argv) {
    must(argc == 4, "its arguments are URL CONNECTIONS COUNT");
    size_t count = strtoul(argv[2], NULL, 10);
    must(count <= MOST_CONNECTIONS, "too many connections");
    atomic_long left_count = strtol(argv[3], NULL, 10);
    loop loops[MOST_CONNECTIONS];
    for (size_t index = 0; index < count; index++)
        loops[index] = (loop){.connection = PQconnectdb(argv[1]), .left_count = &left_count};

    uint64_t began_ns = hop_system_steady_ns();
    for (size_t index = 0; index < count; index++)
        must(pthread_create(&loops[index].thread, NULL, go_round, &loops[index]) == 0, "no thread");
    for (size_t index = 0; index < count; index++)
        pthread_join(loops[index].thread, NULL);
    printf("%f\n", (double)(hop_system_steady_ns() - began_ns) / 1e9);
    for (size_t index = 0; index < count; index++)
        PQfinish(loops[index].connection);
    return EXIT_SUCCESS;
}
