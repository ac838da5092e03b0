#include "runtime/store/seal.h"

#include <endian.h>
#include <limits.h>
#include <xxhash.h>

static uint32_t hash(hop_bytes bytes) {
    return htole32((uint32_t)XXH3_64bits(bytes.data, bytes.size));
}

static uint32_t checksum(hop_bytes key, hop_bytes content) {
    return hash(key) ^ hash(content);
}

hop_bytes hop_seal(hop_bytes key, uint8_t *content, size_t size) {
    uint32_t seal = checksum(key, hop_bytes_at(content, size));
    memcpy(content + size, &seal, sizeof seal);
    return hop_bytes_at(content, size + sizeof seal);
}

bool hop_unseal(hop_entry entry, hop_bytes *content) {
    if (entry.value.size < HOP_SEAL_SIZE)
        return false;

    *content = hop_bytes_at(entry.value.data, entry.value.size - HOP_SEAL_SIZE);
    uint32_t seal = checksum(entry.key, *content);
    return memcmp(content->data + content->size, &seal, sizeof seal) == 0;
}

bool hop_seal_mend_key(hop_entry damaged, hop_store_key *key) {
    if (damaged.value.size < HOP_SEAL_SIZE || damaged.key.size > sizeof key->data)
        return false;
    hop_bytes content = hop_bytes_at(damaged.value.data, damaged.value.size - HOP_SEAL_SIZE);
    uint32_t seal = 0;
    memcpy(&seal, content.data + content.size, sizeof seal);
    uint32_t true_hash = seal ^ hash(content);

    key->size = damaged.key.size;
    for (size_t bit = 0; bit < CHAR_BIT * key->size; bit++) {
        memcpy(key->data, damaged.key.data, key->size);
        key->data[bit / CHAR_BIT] ^= 1U << (bit % CHAR_BIT);
        if (hash(hop_key_bytes(key)) == true_hash)
            return true;
    }
    return false;
}
