/* Keeps listeners to their service windows. A window is on the wall clock, which may step, so
 * nothing of it is stored: each turn begins by comparing the clock with the phase that it has. */
#pragma once

#include "runtime/engine/state.h"

/* Opens and closes what is due. What a closed destination has out, and has not begun, is recalled.
 */
void hop_hours_review(hop_engine *engine);

/* When to review again, which is soon enough to notice a step of the clock; or HOP_NEVER. */
uint64_t hop_hours_next_tick(const hop_engine *engine);

/* When a closed listener opens, or HOP_END_OF_TIME. */
int64_t hop_hours_opening_ms(const hop_listener *listener, int64_t wall_ms);
