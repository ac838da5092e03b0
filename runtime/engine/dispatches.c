#include "runtime/engine/dispatches.h"

#include <assert.h>
#include <stdlib.h>

#include "runtime/base/memory.h"

/* A token is an entry's index below, and the number of times that it has been used above. */
#define INDEX_BITS 32

struct hop_dispatch_entry {
    hop_dispatch dispatch;
    uint32_t generation;
    uint32_t next_free;
    bool is_used;
};

/* The entry that has been free for longest. Deliveries mostly end in order, so neighbours stay
 * neighbours, which the processor's cache rewards. */
static uint32_t take_entry(hop_dispatches *dispatches) {
    if (dispatches->first_free != 0) {
        uint32_t index = dispatches->first_free - 1;
        dispatches->first_free = dispatches->entries[index].next_free;
        return index;
    }
    if (dispatches->count == dispatches->capacity) {
        dispatches->capacity = 2 * dispatches->capacity + 64;
        dispatches->entries =
            hop_reallocate(dispatches->entries, dispatches->capacity * sizeof(hop_dispatch_entry));
    }
    dispatches->entries[dispatches->count] = (hop_dispatch_entry){0};
    return dispatches->count++;
}

uint64_t hop_dispatches_add(hop_dispatches *dispatches, hop_dispatch dispatch) {
    uint32_t index = take_entry(dispatches);
    hop_dispatch_entry *entry = &dispatches->entries[index];
    entry->dispatch = dispatch;
    entry->generation++;
    entry->is_used = true;
    return (uint64_t)entry->generation << INDEX_BITS | index;
}

hop_dispatch *hop_dispatches_find(const hop_dispatches *dispatches, uint64_t token) {
    uint32_t index = (uint32_t)token;
    if (index >= dispatches->count)
        return NULL;
    hop_dispatch_entry *entry = &dispatches->entries[index];
    return entry->is_used && entry->generation == token >> INDEX_BITS ? &entry->dispatch : NULL;
}

void hop_dispatches_remove(hop_dispatches *dispatches, uint64_t token) {
    assert(hop_dispatches_find(dispatches, token) != NULL);
    uint32_t index = (uint32_t)token;
    dispatches->entries[index].is_used = false;
    dispatches->entries[index].next_free = 0;
    if (dispatches->first_free == 0)
        dispatches->first_free = index + 1;
    else
        dispatches->entries[dispatches->last_free].next_free = index + 1;
    dispatches->last_free = index;
}

void hop_dispatches_free(hop_dispatches *dispatches) {
    free(dispatches->entries);
    *dispatches = (hop_dispatches){0};
}
