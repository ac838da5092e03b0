#include "runtime/engine/dispatches.h"

#include "runtime/base/memory.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* A token is an entry's index below, and the number of times that it has been used above. */
#define INDEX_BITS 32

struct hop_dispatch_entry {
    hop_dispatch dispatch;
    uint32_t generation;

    bool is_used;
};

static void grow(hop_dispatches *dispatches) {
    uint32_t added_count = dispatches->capacity + 64;
    dispatches->entries = hop_reallocate(dispatches->entries, (dispatches->capacity + added_count) *
                                                                  sizeof(hop_dispatch_entry));
    memset(dispatches->entries + dispatches->capacity, 0, added_count * sizeof(hop_dispatch_entry));
    dispatches->capacity += added_count;
}

/* It goes round a table that is at most half full. Deliveries mostly end in the order in which they
 * left, so the processor can fetch their entries ahead. */
static uint32_t take_entry(hop_dispatches *dispatches) {
    if (dispatches->used_count++ >= dispatches->capacity / 2)
        grow(dispatches);
    do
        dispatches->last_taken =
            dispatches->last_taken + 1 < dispatches->capacity ? dispatches->last_taken + 1 : 0;
    while (dispatches->entries[dispatches->last_taken].is_used);
    return dispatches->last_taken;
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
    if (index >= dispatches->capacity)
        return NULL;
    hop_dispatch_entry *entry = &dispatches->entries[index];
    return entry->is_used && entry->generation == token >> INDEX_BITS ? &entry->dispatch : NULL;
}

uint64_t hop_dispatches_next(const hop_dispatches *dispatches, uint64_t token) {
    for (uint32_t index = token == 0 ? 0 : (uint32_t)token + 1; index < dispatches->capacity;
         index++)
        if (dispatches->entries[index].is_used)
            return (uint64_t)dispatches->entries[index].generation << INDEX_BITS | index;
    return 0;
}

uint64_t hop_dispatches_token_of(const hop_dispatches *dispatches, uint64_t id_number) {
    uint64_t token = hop_dispatches_next(dispatches, 0);
    while (token != 0 && hop_dispatches_find(dispatches, token)->id_number != id_number)
        token = hop_dispatches_next(dispatches, token);
    return token;
}

void hop_dispatches_remove(hop_dispatches *dispatches, uint64_t token) {
    assert(hop_dispatches_find(dispatches, token) != NULL);
    dispatches->entries[(uint32_t)token].is_used = false;
    dispatches->used_count--;
}

void hop_dispatches_free(hop_dispatches *dispatches) {
    free(dispatches->entries);
    *dispatches = (hop_dispatches){0};
}
