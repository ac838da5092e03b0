/* Letting go of monitoring events, closed failed events and audit entries, each at its age. All but
 * the main entries of the audit log go early, oldest first, from a store that is short of room. */
#pragma once

#include "runtime/engine/turn.h"

/* Does a bounded step of what is due, and sets the turn's `retention_tick`. */
void hop_retention_sweep(hop_turn *turn);
