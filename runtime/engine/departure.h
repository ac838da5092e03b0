/* A delivery's way out of the engine, to the consumer or to a link, and the end of its dispatch. */
#pragma once

#include "runtime/engine/turn.h"

/* Whether `message` goes over the listener's link, and so to no handler of this module. */
static inline bool hop_is_forwarded(const hop_listener *listener, const hop_message *message) {
    return listener->forwarder != NULL && !hop_message_wants_answer(message);
}

/* Has a taken message leave once the turn has committed. `awaited_level` is 0 unless a handler
 * waits for it. */
void hop_departure_add(hop_turn *turn, const hop_listener *listener, hop_slot slot,
                       hop_message *message, hop_bytes payload, uint32_t awaited_level);

void hop_depart(hop_engine *engine, const hop_departure *departure);

/* Once its outcome is committed. */
void hop_dispatch_end(hop_engine *engine, const hop_outcome *outcome);
