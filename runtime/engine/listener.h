/* A listener's share of a turn: choosing what to take from its destination. */
#pragma once

#include "runtime/engine/turn.h"

void hop_listener_free(hop_listener *listener);

/* Does what time has brought, such as letting scheduled messages join the queue, and others expire.
 */
void hop_listener_tend(hop_listener *listener, hop_turn *turn, size_t step_limit);

/* Takes up to `step_limit` messages. An engine that drains takes only awaited requests. */
void hop_listener_take(hop_listener *listener, hop_turn *turn, size_t step_limit);

/* The tick at which it next has work, if its consumer's room stays as it is; or HOP_NEVER. */
uint64_t hop_listener_next_tick(const hop_listener *listener, const hop_engine *engine,
                                uint64_t tick);
