/* The receiving end of a link from another module. */
#pragma once

#include "runtime/engine/turn.h"

/* Stores the items that are new. The result is in the turn's arena, and may be sent only if the
 * turn commits. */
HOP_NEVER_NULL Twohop__Wire__Verdicts *hop_link_receive(hop_turn *turn,
                                                        const Twohop__Wire__Forward *forward);
