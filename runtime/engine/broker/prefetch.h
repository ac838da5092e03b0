/* How many unacknowledged messages the broker may hand over. Quick handlers need thousands to keep
 * a turn full. With slow ones, those would only wait here while another engine stood idle. So the
 * count follows what is got through in a fifth of a second. */
#pragma once

#include "runtime/assembly/assembly.h"

typedef struct {
    uint64_t count;
    /* More wait than the count allows, as each new subscription has brought its own. */
    bool is_swamped;

    uint64_t least;
    uint64_t most;
    uint64_t since_tick;
    uint64_t ended_count; /* Since then. */
    bool was_behind;
} hop_prefetch;

hop_prefetch hop_prefetch_of(const hop_assembly *assembly, const hop_destination_model *export,
                             uint64_t limit);

/* After each turn, with the messages that it has ended and those that it has left waiting. */
void hop_prefetch_review(hop_prefetch *prefetch, uint64_t ended_count, uint64_t waiting_count,
                         uint64_t tick);
