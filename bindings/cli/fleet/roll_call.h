/* Finding out which members of a fleet are there, and that they are of one module. */
#pragma once

#include "bindings/cli/fleet/fleet.h"

/* Asks every member for its status, and decides its presence anew. The module is the one that most
 * of them run, or of equals the first. It fails if no member is present. */
HOP_MUST_USE bool hop_fleet_call_roll(hop_fleet *fleet, hop_error *error);

/* Before a command that needs no status. It asks nothing of a data directory. */
HOP_MUST_USE bool hop_fleet_gather(hop_fleet *fleet, hop_error *error);

/* The same before a change. It also fails if their modules differ, since which of those was meant
 * would be a guess. */
HOP_MUST_USE bool hop_fleet_gather_for_change(hop_fleet *fleet, hop_error *error);

/* Before a command that is for one engine, perhaps with standbys. Returns the member that answers.
 */
HOP_MUST_USE const hop_member *hop_fleet_gather_one(hop_fleet *fleet, const char *command,
                                                    hop_error *error);
