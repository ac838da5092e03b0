/* The listeners of the destinations that clients make (runtime/topics/client_queues.h). Each stays
 * with one place of the directory, whether that is in use or vacant. */
#pragma once

#include "runtime/engine/turn.h"
#include "runtime/topics/client_queues.h"

/* At a start, once the descriptor's listeners are there. */
void hop_client_listeners_open(hop_turn *turn);

/* Makes the destination. Returns NULL with HOP_INVALID for a wrong filter, or at the limit. */
HOP_MUST_USE hop_listener *hop_client_listener_add(hop_turn *turn, hop_client_wish wish,
                                                   hop_error *error);

/* Its owner has left. One that `may_return` gets as long as a lease would last. */
void hop_client_listener_orphan(hop_listener *listener, uint64_t tick, bool may_return);

/* Ends one whose owner has not come back, and discards up to `step_limit` messages of one that has
 * ended. */
void hop_client_listener_tend(hop_listener *listener, hop_turn *turn, size_t step_limit);
uint64_t hop_client_listener_next_tick(const hop_listener *listener);

/* Takes NULL. */
void hop_client_place_free(hop_client_place *place);
