/* Finding the members that have a failed event, a batch or a group. With one member present there
 * is no choice, so that one is taken unasked, and refuses later if it lacks the thing. */
#pragma once

#include "bindings/cli/fleet/fleet.h"

/* Returns the member that has the failed event. Returns NULL with HOP_INVALID if none has it, with
 * HOP_CONFLICT if several have, and as hop_fleet_check_any does if no member is left. */
HOP_MUST_USE hop_member *hop_fleet_find_event(hop_fleet *fleet, const char *id, hop_error *error);

/* The same for a batch. Each engine numbers its own from 1, so it also fails while one is missing.
 */
HOP_MUST_USE hop_member *hop_fleet_find_batch(hop_fleet *fleet, uint64_t id, hop_error *error);

/* Leaves present only those with an open event in the group, or all if none has one. An empty
 * `group` changes nothing. */
HOP_MUST_USE bool hop_fleet_narrow_to_group(hop_fleet *fleet, const char *group, hop_error *error);

/* Leaves present only `chosen`. */
void hop_fleet_narrow_to(hop_fleet *fleet, const hop_member *chosen);
