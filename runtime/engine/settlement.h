/* How a delivery ends. Each way is part of one transaction, so a message is always in one place. */
#pragma once

#include "runtime/engine/turn.h"
#include "runtime/recovery/failed_events.h"

/* Applies an outcome that has been vetted, and whose dispatch is current. */
void hop_settle(hop_turn *turn, const hop_outcome *outcome);

/* Charges a taken message with a failure. It then awaits a retry, or is a failed event. */
void hop_settle_failure(hop_turn *turn, const hop_listener *listener, hop_slot slot,
                        hop_message *message, const Twohop__Worker__Failure *failure);

/* The same, with no retry whatever the policy. */
void hop_settle_for_good(hop_turn *turn, const hop_listener *listener, hop_slot slot,
                         hop_message *message, Twohop__Reason reason, const char *error);

/* Makes a failed event of a message that has been removed from `queue`. */
void hop_give_up(hop_turn *turn, const hop_queue *queue, hop_message *message,
                 const char *component, Twohop__Reason reason, const char *error);
