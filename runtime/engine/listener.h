/* A listener's share of a turn: taking what is due from its destination, and routing it. */
#pragma once

#include "runtime/engine/turn.h"

/* Lets scheduled messages that are due join the queue. */
void hop_listener_release_scheduled(hop_listener *listener, hop_turn *turn, size_t step_limit);

/* Takes up to `step_limit` messages. Each is moved, fails, or is added to the departures. */
void hop_listener_take(hop_listener *listener, hop_turn *turn, size_t step_limit);

/* The tick at which it next has work, if its consumer's room stays as it is; or HOP_NEVER. */
uint64_t hop_listener_next_tick(const hop_listener *listener, const hop_engine *engine);

/* What holds its destination up, or NULL. */
const char *hop_listener_obstacle(const hop_listener *listener, const hop_engine *engine,
                                  hop_arena *arena);
