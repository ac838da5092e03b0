/* The end of a call that has run directly. See calls.h. */
#pragma once

#include "runtime/engine/turn.h"

/* Commits its sends, or logs its failure, and has its caller told. */
void hop_call_settle(hop_turn *turn, const hop_dispatch *dispatch, const hop_outcome *outcome);
