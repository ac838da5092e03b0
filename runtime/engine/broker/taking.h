/* An inlet's share of a turn: what becomes of the messages that wait, and of those that are late.
 */
#pragma once

#include "runtime/engine/shift.h"

/* Stores what the broker should not have to wait for, or has taken back already. */
void hop_inlet_tend(hop_inlet *inlet, hop_turn *turn, size_t step_limit);

/* Returns whether it has used the listener's turn. It takes turns with the export's own queue. */
bool hop_inlet_take(hop_inlet *inlet, hop_shift *work, size_t step_limit);

uint64_t hop_inlet_next_tick(const hop_inlet *inlet, uint64_t tick);
