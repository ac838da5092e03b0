/* The engine's share in monitoring events. Workers report most, apart from their outcomes, so these
 * are kept whatever becomes of the unit of work. None is kept while the store is short of room. */
#pragma once

#include "runtime/engine/turn.h"

/* Gives a delivery the levels; and if anything is recorded, a trace, unless it has one. */
void hop_monitor_prepare(const hop_turn *turn, hop_delivery *delivery);

/* Stores what hop_engine_observe has taken. */
void hop_monitor_keep(hop_turn *turn, hop_observation *const *observations, size_t count);

/* Records a failure that no worker has: a crash, a hang, or a message that no handler could take.
 * `message` need not be stored. */
void hop_monitor_failure(hop_turn *turn, const hop_listener *listener, const hop_message *message,
                         const Twohop__Worker__Failure *failure);
