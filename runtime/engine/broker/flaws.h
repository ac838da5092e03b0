/* A message that does not select or decode goes back to the broker until it has been delivered as
 * often as the threshold says, for an engine of a newer build may take it. Then it is backed out.
 */
#pragma once

#include "runtime/engine/broker/inlet_state.h"
#include "runtime/engine/room.h"

/* `sighting` may be NULL. Without room to count its deliveries, it is backed out at once. */
void hop_flaw_judge(hop_inlet *inlet, hop_turn *turn, hop_arrival *arrival,
                    const hop_sighting *sighting, hop_intake_room *room);
