/* How a delivery ends that has come straight from the broker. */
#pragma once

#include "runtime/engine/turn.h"

void hop_bypass_settle(hop_turn *turn, const hop_dispatch *dispatch, const hop_outcome *outcome);

/* Takes its message over from the broker, as a taken one of the export. If the turn commits, the
 * caller has to make the dispatch one of that message. */
hop_slot hop_bypass_store(hop_turn *turn, const hop_dispatch *dispatch);
