/* The status of several engines, added up. */
#pragma once

#include "bindings/cli/fleet/fleet.h"

/* Of the members that are present after a roll call, of which there is at least one. Counts are
 * summed, and an age is the greatest. A destination's state is "mixed" where they differ, and its
 * error and its opening are those of the first that has one. It borrows their texts. */
HOP_NEVER_NULL const Twohop__Admin__Status *hop_status_total(const hop_fleet *fleet,
                                                             hop_arena *arena);

/* The counts of all its destinations together. */
Twohop__Admin__Status__Destination hop_status_sum_destinations(const Twohop__Admin__Status *status);

/* Returns NULL if it has no destination of that name. */
Twohop__Admin__Status__Destination *hop_status_find(const Twohop__Admin__Status *status,
                                                    const char *name);
