#include "runtime/store/seal.h"

#include <endian.h>
#include <xxhash.h>

static uint32_t checksum(hop_bytes key, hop_bytes content) {
    uint64_t of_key = XXH3_64bits(key.data, key.size);
    return htole32((uint32_t)(of_key ^ XXH3_64bits(content.data, content.size)));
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
