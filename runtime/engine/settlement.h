/* How a delivery ends. Each way is part of one transaction, so a message is always in one place. */
#pragma once

#include "runtime/engine/route.h"
#include "runtime/engine/turn.h"
#include "runtime/recovery/failed_events.h"

/* Applies an outcome that has been vetted, and whose dispatch is current. */
void hop_settle(hop_turn *turn, const hop_outcome *outcome);

/* Applies one that is no success to a taken message. */
void hop_settle_setback(hop_turn *turn, hop_listener *listener, hop_slot slot,
                        const hop_outcome *outcome);

/* Charges a taken message with a failure. It then awaits a retry, or is undeliverable. */
void hop_settle_failure(hop_turn *turn, hop_listener *listener, hop_slot slot, hop_message *message,
                        const Twohop__Worker__Failure *failure);

/* The same, with no retry and a failed event for its end, whatever the policy. */
void hop_settle_for_good(hop_turn *turn, const hop_listener *listener, hop_slot slot,
                         hop_message *message, Twohop__Reason reason, const char *error);

/* Ends a taken request that nobody waits for any more. One that never began, or has met only an
 * outage, is dropped. */
void hop_settle_abandoned(hop_turn *turn, const hop_listener *listener, hop_slot slot,
                          hop_message *message);

/* Moves a taken message from an export to its target's queue, where it is due after `wait_ms`. */
void hop_move_to_target(hop_turn *turn, const hop_listener *export, hop_slot slot,
                        hop_message *message, hop_route route, uint64_t wait_ms);

/* The same for one that lies in no queue. */
void hop_pass_to_target(hop_turn *turn, const hop_listener *export, hop_message *message,
                        hop_route route, uint64_t wait_ms);

/* What a unit of work that has succeeded leaves behind, apart from its message's removal. */
void hop_settle_effects(hop_turn *turn, const hop_dispatch *dispatch, const hop_outcome *outcome);

/* Each takes a message that is undeliverable so. It stays while its exception destination is full.
 */
void hop_settle_doomed(hop_turn *turn, hop_listener *listener, hop_slot slot, hop_message *message);
void hop_settle_expired(hop_turn *turn, hop_listener *listener, hop_slot slot,
                        hop_message *message);
