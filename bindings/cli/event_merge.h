/* One search through the failed events of a fleet, with one page of each member in memory.
 * A member's events keep their order, and of the members' next ones the earliest comes first. */
#pragma once

#include "bindings/cli/fleet/fleet.h"

typedef struct hop_event_merge hop_event_merge;

/* The limit of `search` is for all members together. */
HOP_NEVER_NULL hop_event_merge *
hop_event_merge_begin(hop_fleet *fleet, const Twohop__Remedy__Search *search, hop_arena *arena);

/* Gets the next page of each member that has run out. Returns false at the end. */
bool hop_event_merge_fetch(hop_event_merge *merge);

/* Returns the next event, which lasts until the next fetch, or NULL when it is time for that. */
const Twohop__Admin__Event *hop_event_merge_next(hop_event_merge *merge, const hop_member **holder);
