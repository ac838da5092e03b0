/* Waiting for the store's lock, and judging whether its holder is gone.
 *
 * The judgement can be wrong without harm, since the epoch fences a holder that comes back. It uses
 * no clock but this process's own, and counts only the time in which it has seen the database. */
#pragma once

#include "runtime/store/postgres/claimant.h"
#include "runtime/store/postgres/control.h"

/* How often a holder has to show that it is alive. */
#define HOP_BEAT_MS UINT64_C(1000)

/* Both take a connection that has entered the schema, and return with the lock and with the row as
 * it then is. They fail with HOP_CONFLICT if the store's id is not the claimant's. */

/* For an engine. It waits for as long as the holder lives, also through outages, and ends the
 * connection of one that is frozen. It fails with HOP_CONFLICT if the process is asked to stop, or
 * the store is not ready. */
HOP_MUST_USE bool hop_standby_wait(const hop_claimant *claimant,
                                   hop_postgres_connection *connection, hop_control *control,
                                   hop_error *error);

/* For a command. It waits only a moment for the lock, and then fails with HOP_CONFLICT. A holder
 * that has lost its connection gets as long to come back as a standby would give it. */
HOP_MUST_USE bool hop_standby_wait_briefly(const hop_claimant *claimant,
                                           hop_postgres_connection *connection,
                                           hop_control *control, hop_error *error);
