/* A connection to PostgreSQL on which no call waits for ever. Statements are sent in a pipeline,
 * and all those up to hop_postgres_finish are one transaction, unless they begin one themselves.
 * Arguments and results are in binary form. No error holds a secret of the URL. */
#pragma once

#include "runtime/assembly/database_url.h"

#include <endian.h>
#include <libpq-fe.h>

/* Says whether the process has been asked to stop. `function` may be NULL. */
typedef struct {
    bool (*function)(void *self);
    void *self;
} hop_stop_check;

static inline bool hop_is_stopping(hop_stop_check check) {
    return check.function != NULL && check.function(check.self);
}

/* How long a process that has been asked to stop still waits for the database. */
#define HOP_POSTGRES_STOP_PATIENCE_MS 5000

/* Start one with the first three set. It may be opened and closed any number of times, and must
 * not move while it is open. */
typedef struct {
    const hop_database_url *url;
    const char *schema; /* Where statements find their tables. */
    hop_stop_check stop_check;
    PGconn *libpq;        /* NULL while it is closed. */
    hop_error loss;       /* Why it was last closed by a failure. */
    bool is_unreplicated; /* The server has stopped waiting for a replica to get a commit. */
    bool is_tracked;      /* Other connections can see whether this one is at work. */
} hop_postgres_connection;

typedef struct {
    const char *text;
    const char *name; /* If it has one, it has to be prepared after each opening. */
} hop_statement;

#define HOP_MAX_ARGUMENTS 4

/* Those that are given come first, and their `data` is not NULL. */
typedef struct {
    hop_bytes items[HOP_MAX_ARGUMENTS];
} hop_arguments;

#define HOP_ARGUMENTS(...) ((hop_arguments){{__VA_ARGS__}})
#define HOP_NO_ARGUMENTS ((hop_arguments){{{0}}})
/* A `bigint`, which lasts until the end of the block. */
#define HOP_BIGINT(number) hop_bytes_at(&(uint64_t){htobe64(number)}, sizeof(uint64_t))

/* Refuses a server that would lose commits. The error says what is wrong, and what to do. */
HOP_MUST_USE bool hop_postgres_open(hop_postgres_connection *connection, hop_error *error);

/* Closes it, and fails. It is for whoever finds that the server has fsync off. */
bool hop_postgres_refuse_unsynced(hop_postgres_connection *connection, hop_error *error);

/* Does nothing to one that is closed. */
void hop_postgres_close(hop_postgres_connection *connection);

static inline bool hop_postgres_is_open(const hop_postgres_connection *connection) {
    return connection->libpq != NULL;
}

/* Both add to the pipeline. It is hop_postgres_finish that reports their failure. */
void hop_postgres_prepare(hop_postgres_connection *connection, hop_statement statement);
void hop_postgres_send(hop_postgres_connection *connection, hop_statement statement,
                       hop_arguments arguments);

/* Ends the pipeline, and returns the result of its last statement, for PQclear. After NULL, if the
 * connection is still open the transaction has failed. If it is closed, nobody knows. That
 * includes a commit that the server has made without its synchronous replica. */
HOP_MUST_USE PGresult *hop_postgres_finish(hop_postgres_connection *connection, hop_error *error);

/* The same, where the result is of no interest. */
HOP_MUST_USE bool hop_postgres_complete(hop_postgres_connection *connection, hop_error *error);

/* Sends and finishes. */
HOP_MUST_USE PGresult *hop_postgres_ask(hop_postgres_connection *connection,
                                        hop_statement statement, hop_arguments arguments,
                                        hop_error *error);

/* For the time between pipelines: the descriptor, or -1, becomes readable if the server hangs up.
 * Listening then closes the connection, and fails. */
int hop_postgres_descriptor(const hop_postgres_connection *connection);
HOP_MUST_USE bool hop_postgres_listen(hop_postgres_connection *connection, hop_error *error);

/* Fields of a result. A NULL reads as 0, false or no bytes. */
uint64_t hop_postgres_number(const PGresult *result, int row, int column);
hop_bytes hop_postgres_bytes(const PGresult *result, int row, int column);
