/* Messages that expire. They go when their time comes, wherever in their queue they lie, and
 * whether or not anybody consumes it. Only in a full store do they wait to be taken. */
#pragma once

#include "runtime/engine/turn.h"

/* One that is on its way over a link has not: it may have arrived, and expires at the other end. */
bool hop_has_expired(hop_turn *turn, const hop_listener *listener, const hop_message *message);

/* Settles up to `step_limit` of them. */
void hop_expiry_sweep(hop_listener *listener, hop_turn *turn, size_t step_limit);

uint64_t hop_expiry_next_tick(const hop_listener *listener, const hop_engine *engine);
