/* What keeps a listener from delivering, in words for an operator. */
#pragma once

#include "runtime/engine/turn.h"

/* The outage that it is waiting out, or NULL. */
const char *hop_listener_outage(const hop_listener *listener, const hop_turn *turn);

/* What else holds its destination up, or NULL. */
const char *hop_listener_obstacle(const hop_listener *listener, const hop_engine *engine,
                                  hop_arena *arena);

/* Has the turn log it, once, if messages of its queue cannot be found. */
void hop_listener_remark_on_missing(hop_listener *listener, hop_turn *turn);
