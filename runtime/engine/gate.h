/* The last look at a message of a line before its handler: whether it is still its turn, whether it
 * has an instance, and whether a breakpoint stops it. */
#pragma once

#include "runtime/engine/turn.h"

/* A line is served to its end, even if the descriptor no longer has the key. */
static inline bool hop_needs_gate(const hop_listener *listener, const hop_message *message) {
    return listener->destination->ordering != NULL || hop_message_is_in_line(message);
}

/* Takes a taken message. Unless it may be delivered, it has been dealt with. */
HOP_MUST_USE bool hop_gate_admits(hop_listener *listener, hop_turn *turn, hop_slot slot,
                                  hop_message *message);
