/* How a delivery ends that has come straight from the broker. */
#pragma once

#include "runtime/engine/turn.h"

void hop_bypass_settle(hop_turn *turn, const hop_dispatch *dispatch, const hop_outcome *outcome);
