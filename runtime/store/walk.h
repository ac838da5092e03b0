/* A walk through a store's entries, as they are stored and in the order of their keys. */
#pragma once

#include "runtime/store/store.h"

/* A zeroed walk is at the start. It may go on in a later transaction. */
typedef struct {
    uint8_t last_key[HOP_MAX_KEY_SIZE];
    size_t last_size;
} hop_walk;

/* Returns false at the end, or if the transaction has failed. */
HOP_MUST_USE bool hop_walk_next(hop_walk *walk, hop_transaction *transaction, hop_entry *entry);
