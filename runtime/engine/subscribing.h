/* What a session consumes from. Each refusal is HOP_INVALID, and has written nothing. */
#pragma once

#include "runtime/engine/turn.h"

/* Finds or makes the destination. The lease is to join its consumers once the turn has committed.
 */
HOP_MUST_USE hop_listener *hop_subscribe(hop_turn *turn, const hop_lease *lease,
                                         const Twohop__Wire__Step__Subscribe *wanted,
                                         hop_error *error);

/* Ends a durable subscription that a client has made, unless another than `lease` consumes it.
 * `name` may have its prefix or not. `lease` is NULL for an operator, whose module may be stopped.
 */
HOP_MUST_USE bool hop_unsubscribe(hop_turn *turn, const hop_lease *lease, const char *name,
                                  hop_error *error);
