/* The sessions that consume one destination. They take turns. A zeroed list is empty. */
#pragma once

#include "runtime/sessions/lease.h"

typedef struct {
    hop_lease **leases;
    size_t count;
    size_t next;
} hop_consumers;

bool hop_consumers_have(const hop_consumers *consumers, const hop_lease *lease);

/* Neither does anything if that is so already. */
void hop_consumers_add(hop_consumers *consumers, hop_lease *lease);
void hop_consumers_remove(hop_consumers *consumers, const hop_lease *lease);

bool hop_consumers_have_room(const hop_consumers *consumers, uint64_t turn_number);

/* The one whose turn it is, among those with room. There has to be one. */
HOP_NEVER_NULL hop_lease *hop_consumers_choose(hop_consumers *consumers, uint64_t turn_number);

void hop_consumers_free(hop_consumers *consumers);
