/* A delivery's way out of the engine, to a session. */
#pragma once

#include "runtime/engine/turn.h"

/* Has a taken message leave once the turn has committed, to one of the listener's consumers. One of
 * them has room. */
void hop_handover_add(hop_turn *turn, hop_listener *listener, hop_slot slot, hop_message *message,
                      hop_bytes payload);

/* For a turn that has committed. */
void hop_handovers_send(const hop_turn *turn);
