#include "runtime/sessions/consumers.h"

#include "runtime/base/memory.h"

#include <stdlib.h>

/* Returns the count if it is not there. */
static size_t index_of(const hop_consumers *consumers, const hop_lease *lease) {
    size_t index = 0;
    while (index < consumers->count && consumers->leases[index] != lease)
        index++;
    return index;
}

bool hop_consumers_have(const hop_consumers *consumers, const hop_lease *lease) {
    return index_of(consumers, lease) < consumers->count;
}

void hop_consumers_add(hop_consumers *consumers, hop_lease *lease) {
    if (hop_consumers_have(consumers, lease))
        return;
    consumers->leases =
        hop_reallocate(consumers->leases, (consumers->count + 1) * sizeof(hop_lease *));
    consumers->leases[consumers->count++] = lease;
}

void hop_consumers_remove(hop_consumers *consumers, const hop_lease *lease) {
    size_t index = index_of(consumers, lease);
    if (index < consumers->count)
        consumers->leases[index] = consumers->leases[--consumers->count];
}

/* How many have to be passed over. Returns the count if none has room. */
static size_t count_full(const hop_consumers *consumers, uint64_t turn_number) {
    size_t passed = 0;
    while (passed < consumers->count &&
           !hop_lease_has_room(consumers->leases[(consumers->next + passed) % consumers->count],
                               turn_number))
        passed++;
    return passed;
}

bool hop_consumers_have_room(const hop_consumers *consumers, uint64_t turn_number) {
    return count_full(consumers, turn_number) < consumers->count;
}

hop_lease *hop_consumers_choose(hop_consumers *consumers, uint64_t turn_number) {
    size_t index = (consumers->next + count_full(consumers, turn_number)) % consumers->count;
    consumers->next = index + 1;
    return consumers->leases[index];
}

void hop_consumers_free(hop_consumers *consumers) {
    free(consumers->leases);
    *consumers = (hop_consumers){0};
}
