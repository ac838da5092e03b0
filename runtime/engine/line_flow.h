/* How a line moves on: whose turn comes next, and what a failed event does to that. None of it
 * needs the assembly, so operators can steer a module that is stopped. Each function that takes an
 * open line saves it. */
#pragma once

#include "runtime/engine/undeliverable.h"
#include "runtime/instances/line.h"

/* Gives a message its turn. One that starts an instance makes it, unless there is one. `tick` is as
 * for hop_queue_refile. This alone does not save the line. */
void hop_line_give_turn(hop_turn *turn, hop_line *line, hop_lined lined, uint64_t tick);

/* For a line that has no delivery out. It carries out a pending operation, and unless the line is
 * stopped or has a front, gives the next message its turn. */
void hop_line_move_on(hop_turn *turn, hop_line *line);

/* Takes one more step with a line of `queue` that is being cleared. Returns false if none is. */
bool hop_lines_clear_on(hop_turn *turn, hop_queue *queue);

/* Stops an instance that has no delivery out, whose front then waits; and lets it run again. */
void hop_line_stop(hop_line *line, hop_standing standing);
void hop_line_restart(hop_turn *turn, hop_line *line, uint64_t tick);

/* Each takes any message, as it was before it left its queue: the first one that an operator has
 * removed or that was dropped, and the second one that was undeliverable. If that has become a
 * failed event, it may hold its line. */
void hop_line_note_gone(hop_turn *turn, hop_queue *queue, hop_lined gone);
void hop_line_note_failed(hop_turn *turn, const hop_listener *listener, hop_lined gone,
                          hop_downfall why);

/* For the event that holds it, once that has been discarded or has gone to another destination. */
void hop_line_release(hop_turn *turn, hop_line *line);

/* For that event, once its message has been appended to the line's queue. It goes first. */
void hop_line_take_back(hop_turn *turn, hop_line *line, uint64_t tick);
