/* A module with the databases "one" and "two". They are on one server, each behind a relay, and
 * each has the table `rows`. */
#pragma once

#include "tests/postgres/commit_relay.h"
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

/* What `a` passes on stays in a queue. */
#define A_THEN_QUEUE(keys)                                                                         \
    "components: {a: {implementation: relay, references: {next: done}, " keys "}}\n"               \
    "queues: {done: {service: probe.Step}}\n" EXPORT_IN

enum { ONE, TWO, DATABASE_COUNT };

typedef struct {
    database_server *server;
    const char *urls[DATABASE_COUNT]; /* They lead past the relays. */
    commit_relay *relays[DATABASE_COUNT];
    const char *setting; /* The descriptor's `databases`. */
    process *engine;
} enlisted;

/* `limit` is the server's setting, such as PREPARED_TRANSACTIONS. It starts no engine. */
enlisted enlisted_open(const char *limit);
/* `descriptor` comes without its `databases`. */
enlisted enlisted_start(const char *descriptor);

/* The texts of the committed rows, sorted, with spaces between. */
const char *rows_in(const enlisted *self, int database);

/* Sends the job, and returns once the relay holds the statement that has `mark`, or its answer. */
void send_until_held(const enlisted *self, int database, const char *mark, commit_mishap mishap,
                     const char *job);
