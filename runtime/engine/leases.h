/* The engine's leases, from their beginning to the return of what was out under them. One that has
 * ended stays in the list until the turn is over, so that the steps before its end still count. */
#pragma once

#include "runtime/engine/turn.h"

#define HOP_BRANCH_TIMEOUT_TEXT "its XA branch has timed out"
#define HOP_BRANCH_ROLLBACK_TEXT "its XA branch has been rolled back"

/* Breaks any other lease of the producer. Returns NULL at the limit. */
hop_lease *hop_leases_begin(hop_engine *engine, hop_id producer, hop_outlet outlet);

/* Returns NULL unless `token` is of a delivery that is out under `lease`, and has no outcome yet.
 */
hop_dispatch *hop_lease_dispatch(const hop_engine *engine, const hop_lease *lease, uint64_t token);

/* Each reports an outcome for those of the tokens that are. */
void hop_lease_decline(hop_engine *engine, hop_lease *lease, const uint64_t *tokens, size_t count);
void hop_lease_roll_back(hop_engine *engine, hop_lease *lease, const uint64_t *tokens,
                         size_t count);

/* Before a turn: ends those whose clients have been silent for too long. */
void hop_leases_expire(hop_engine *engine, uint64_t tick);
uint64_t hop_leases_next_tick(const hop_engine *engine);

void hop_leases_break_all(hop_engine *engine);

/* Between turns: reports what was out under those that have ended, and frees them. */
void hop_leases_bury(hop_engine *engine);

void hop_leases_free(hop_engine *engine);
