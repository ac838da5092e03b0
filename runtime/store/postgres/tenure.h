/* The time for which one process holds a store in PostgreSQL: the lock, the epoch, and a connection
 * that is made anew after each outage. It ends when it is closed, or when the store is lost. */
#pragma once

#include "runtime/store/postgres/claimant.h"
#include "runtime/store/postgres/control.h"

typedef struct hop_tenure hop_tenure;

/* For an engine. Waits as a standby (see standby.h), and raises the epoch. */
HOP_MUST_USE hop_tenure *hop_tenure_take(hop_claimant claimant, hop_error *error);

/* For a command, on a store in any state. It raises the epoch only with its first commit, so one
 * that only looks cannot depose an engine that is cut off just then. */
HOP_MUST_USE hop_tenure *hop_tenure_borrow(hop_claimant claimant, hop_error *error);

/* Takes NULL. It tells a standby that there is nothing to wait for. */
void hop_tenure_close(hop_tenure *tenure);

/* Both last as long as the tenure. The row is up to date with its commits. */
hop_postgres_connection *hop_tenure_connection(hop_tenure *tenure);
const hop_control *hop_tenure_control(const hop_tenure *tenure);

/* Beats, or tries to end an outage, if that is due. Returns whether the connection may be used.
 * It has to be called within the wait below, or a standby takes over. */
HOP_MUST_USE bool hop_tenure_keep(hop_tenure *tenure, hop_error *error);
uint64_t hop_tenure_wait_ms(const hop_tenure *tenure);

/* The statements that are sent between these two are one fenced transaction, after which the
 * records take `used` bytes. If the connection is lost, ending waits until the result is known,
 * which may be for as long as the database is away. */
HOP_MUST_USE bool hop_tenure_begin_commit(hop_tenure *tenure, uint64_t used, hop_error *error);
HOP_MUST_USE bool hop_tenure_end_commit(hop_tenure *tenure, hop_error *error);

/* Commits a state of control.h, with the claimant as the mover. Arriving and having moved also
 * empty the table. */
HOP_MUST_USE bool hop_tenure_set_state(hop_tenure *tenure, const char *state, hop_error *error);
