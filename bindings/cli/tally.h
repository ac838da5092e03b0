/* An order for failed events, as it is shared out among the members of a fleet, and its result. */
#pragma once

#include "bindings/cli/fleet/fleet.h"

typedef struct {
    /* What the member is to take: these ids, or if there are none, what the search finds. */
    hop_words ids;
    Twohop__Remedy__Search search;

    uint64_t done;
    uint64_t refused;
    const Twohop__Remedy__Batch *batch; /* The last that was heard of it, if one was started. */
} hop_share;

typedef struct {
    uint64_t done;
    uint64_t refused;  /* With the ids that have no member. */
    hop_share *shares; /* By the member's index. */
    /* Of the first event that was done, if that is known. */
    Twohop__Remedy__Change **changes;
    size_t change_count;
} hop_tally;
