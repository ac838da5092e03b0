/* A real PostgreSQL server, on a free port of loopback and with its data in the scratch folder. It
 * ends with the test, also if that dies. Its superuser is "postgres". */
#pragma once

#include "tests/support/command.h"

#define DATABASE_PASSWORD "open-sesame"
#define PREPARED_TRANSACTIONS "max_prepared_transactions=50"

typedef struct {
    const char *url; /* Of the database "postgres", for the superuser. */
    int port;
    const char *folder;
    const char *const *settings; /* They may be changed for the next start. */
    process *process;
} database_server;

/* Returns once it takes connections. `settings` is NULL, or such as WORDS("fsync=off"). */
HOP_NEVER_NULL database_server *database_start(const char *const *settings);

/* Stopping is orderly, and ends every connection. A kill is a SIGKILL for all of its processes. */
void database_stop(database_server *server);
void database_kill(database_server *server);
/* After either of those, on the same data and port. */
void database_start_again(database_server *server);

/* `account` is "USER:PASSWORD". The port may be that of a relay. */
HOP_NEVER_NULL const char *database_url(const char *account, int port, const char *name);

/* Runs statements on a connection of their own, and asserts that they succeed. Returns the first
 * field of the last one's result, or "". */
HOP_NEVER_NULL HOP_PRINTF(2, 3) const char *run_sql(const char *url, const char *format, ...);

/* The names of the server's prepared transactions, sorted, with spaces between. */
HOP_NEVER_NULL const char *prepared_in(const database_server *server);

/* A descriptor's line that puts the store there. */
HOP_NEVER_NULL const char *store_in(const char *url);

/* If $TWOHOP_TEST_POSTGRES is the URL of a server, without a database: the URL of a database there
 * that is this test's own, and the same for the same `name`. Else NULL. */
const char *shared_database_url(const char *name);
