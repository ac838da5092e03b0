/* The end of an instance, and of the timers and messages that it leaves. Each takes a line that has
 * no delivery out, and still has to move on. */
#pragma once

#include "runtime/engine/turn.h"
#include "runtime/instances/line.h"

/* What waits before the next starting message is discarded, or else makes it a zombie. */
void hop_instance_complete(hop_turn *turn, hop_line *line, bool discards);

/* It keeps all that waits, and the message of a failed event that holds it. */
void hop_instance_terminate(hop_turn *turn, hop_line *line);

/* For one whose starting message has gone. What waits stays in the line. */
void hop_instance_drop(hop_turn *turn, hop_line *line);

/* Takes a bounded number of messages out of a line that is being cleared. */
void hop_leftovers_clear(hop_turn *turn, hop_line *line);

/* Withdraws a timer of the line's instance, if it has it. */
void hop_instance_cancel(hop_turn *turn, const hop_line *line, uint64_t timer);
