#include "runtime/store/walk.h"

/* Makes the last key the lowest one above it, or returns false if there is none. */
static bool step(hop_walk *walk) {
    if (walk->last_size < HOP_MAX_KEY_SIZE) {
        walk->last_key[walk->last_size++] = 0;
        return true;
    }

    size_t size = walk->last_size;
    while (size > 0 && walk->last_key[size - 1] == UINT8_MAX)
        size--;
    if (size == 0)
        return false;
    walk->last_key[size - 1]++;
    walk->last_size = size;
    return true;
}

bool hop_walk_next(hop_walk *walk, hop_transaction *transaction, hop_entry *entry) {
    if (!step(walk) ||
        !hop_transaction_seek(transaction, hop_bytes_at(walk->last_key, walk->last_size), 0, entry))
        return false;

    memcpy(walk->last_key, entry->key.data, entry->key.size);
    walk->last_size = entry->key.size;
    return true;
}
