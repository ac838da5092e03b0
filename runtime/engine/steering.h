/* What operators do to one instance, by the table of instances/life_cycle.h. */
#pragma once

#include "runtime/engine/turn.h"
#include "runtime/instances/line.h"

/* Takes the instance of `line`, or one of its key that has ended. */
hop_phase hop_phase_of(const hop_turn *turn, hop_line *line, const hop_instance *instance);

/* Takes the same, and audits what it does. `line` is of no more use afterwards. If it refuses, it
 * has written nothing. */
HOP_MUST_USE bool hop_steer_instance(hop_turn *turn, hop_line *line, hop_instance *instance,
                                     hop_steer steer, const char *who, hop_error *error);

/* Before any delivery: carries out what an earlier run has left pending or uncleared. Returns
 * whether there may be more, for another turn. */
HOP_MUST_USE bool hop_steering_catch_up(hop_turn *turn);
