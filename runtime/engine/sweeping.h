/* Forgetting what is kept for a set time: idle producers, idempotency keys, and all that has a
 * `retention`. */
#pragma once

#include "runtime/engine/turn.h"

/* Does a bounded step of what is due. */
void hop_sweep(hop_turn *turn);

uint64_t hop_sweep_next_tick(const hop_engine *engine);
