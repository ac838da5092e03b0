/* How a delivery ends. Each way is part of one transaction, so a message is always in one place. */
#pragma once

#include "runtime/engine/turn.h"
#include "runtime/recovery/failed_events.h"

/* Applies the dispatch's outcome, which has been vetted. */
void hop_settle(hop_turn *turn, const hop_dispatch *dispatch);

/* Charges a taken message with a failure. It then awaits a retry, or is a failed event. */
void hop_settle_failure(hop_turn *turn, const hop_listener *listener, hop_slot slot,
                        hop_message *message, const Twohop__Worker__Failure *failure);

/* Makes a failed event of a message that has been removed from `queue`. */
void hop_give_up(hop_turn *turn, const hop_queue *queue, hop_message *message,
                 const char *component, Twohop__Reason reason, const char *error);
