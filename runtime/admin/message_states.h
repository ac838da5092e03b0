/* Why a message in a queue waits. */
#pragma once

#include "runtime/engine/turn.h"
#include "runtime/instances/line.h"
#include "runtime/recovery/event_names.h"

hop_message_state hop_message_state_of(const hop_turn *turn, hop_queue *queue, hop_lined queued);

static inline bool hop_message_state_is_out(hop_message_state state) {
    return state == HOP_MESSAGE_IN_PROCESS || state == HOP_MESSAGE_CONSUMED;
}
