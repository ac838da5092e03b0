/* The checksum that ends each stored value. It covers the key as well. */
#pragma once

#include "runtime/store/key.h"
#include "runtime/store/store.h"

#define HOP_SEAL_SIZE sizeof(uint32_t)

/* Writes the seal behind the `size` bytes of `content`, and returns both together. */
hop_bytes hop_seal(hop_bytes key, uint8_t *content, size_t size);

/* Gives the value without its seal, or returns false if the entry is damaged. */
HOP_MUST_USE bool hop_unseal(hop_entry entry, hop_bytes *content);

/* For an entry that does not unseal: whether the damage is one bit of its key, and the true key. */
HOP_MUST_USE bool hop_seal_mend_key(hop_entry damaged, hop_store_key *key);
