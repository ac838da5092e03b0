/* What a new descriptor does to the lines and instances of a store. Those of a destination that is
 * renamed follow it. Those of one that is removed stay, for its return. */
#pragma once

#include "runtime/engine/turn.h"

/* Sets HOP_CONFLICT if `renamed_from` would merge two destinations that both have lines. */
HOP_MUST_USE bool hop_lines_check_renames(const hop_engine *engine, hop_error *error);

void hop_lines_inherit(hop_queue *heir, hop_queue *former);

/* Once the listener has inherited all that it will. */
void hop_lines_declare(hop_turn *turn, const hop_listener *listener);

/* Removes the oldest message from a retired queue that has kept order, and returns it; or NULL if
 * none is left but scheduled ones. If the queue has an heir, the message keeps its place in its
 * line, and has to be appended to that next. */
hop_message *hop_lines_evict(hop_turn *turn, hop_queue *retired);
