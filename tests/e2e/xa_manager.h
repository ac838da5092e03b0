/* A small transaction manager. It drives twohop through its XA switch and PostgreSQL through
 * PREPARE TRANSACTION, and logs each decision to commit as a file in the scratch folder. */
#pragma once

#include <libpq-fe.h>
#include <twohop/xa.h>

#define RMID 7

typedef enum {
    MANAGER_WORKED,
    MANAGER_PREPARED_ONE,
    MANAGER_PREPARED_BOTH,
    MANAGER_DECIDED,
    MANAGER_COMMITTED_ONE,
    MANAGER_DONE,
} manager_stage;

/* Opens the switch for the test's engine, until the test ends. `settings` are further ones. */
hop_session *open_switch(const char *settings);

/* It lasts as long as the test. */
XID *xid_named(const char *name);

/* The names of the branches that xa_recover lists, each with a space behind it. */
const char *recovered_names(void);

void manager_begin(PGconn *database, const char *name);

/* Goes through the two phases, and gives up after `last` as if it had crashed. */
void manager_commit(PGconn *database, const char *name, manager_stage last);

/* Commits what is prepared and has been decided, and rolls back what is only prepared. */
void manager_recover(PGconn *database);
