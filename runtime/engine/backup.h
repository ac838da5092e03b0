/* An import's backup takes over a message that has used up its retries.
 *
 * An outage costs messages no attempts, so there it is the hold that uses the retries up, with its
 * probes. From then on the backup stands in: it gets every message that is not the next probe,
 * until one of those succeeds. */
#pragma once

#include "runtime/engine/shift.h"

/* Moves a taken message to the listener's backup. */
void hop_backup_take_over(hop_turn *turn, const hop_listener *listener, hop_slot slot,
                          hop_message *message);

bool hop_backup_stands_in(const hop_listener *listener, uint64_t tick);

/* While it does: moves up to `step_limit` messages, and says when there is more to move. */
void hop_backup_relieve(hop_shift *work, size_t step_limit);
uint64_t hop_backup_next_tick(const hop_listener *listener);

/* Whether the request that `inquiry` awaits may lie on the listener's queue, and where. Backups
 * may have taken it over. */
HOP_MUST_USE bool hop_backup_locate(hop_turn *turn, const hop_listener *listener,
                                    const hop_inquiry *inquiry, uint64_t *position);
