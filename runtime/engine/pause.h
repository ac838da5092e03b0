/* A paused destination takes messages in, and gives none out, until an operator resumes it. What is
 * running ends as usual, and what has not begun is taken back. */
#pragma once

#include "runtime/engine/turn.h"

/* Both audit what they do. */
void hop_pause_set(hop_turn *turn, hop_queue *queue, bool is_paused, const char *who);
void hop_pause_set_all(hop_turn *turn, bool is_paused, const char *who);
