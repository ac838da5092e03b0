#include "runtime/store/key.h"

#include <assert.h>
#include <endian.h>

hop_store_key hop_key_of_numbers(hop_key_kind kind, const uint64_t *numbers, size_t count) {
    assert(count <= HOP_MAX_KEY_NUMBERS);
    hop_store_key key = {.data = {(uint8_t)kind}, .size = hop_key_prefix_size(count)};
    for (size_t index = 0; index < count; index++) {
        uint64_t big_endian = htobe64(numbers[index]);
        memcpy(key.data + hop_key_prefix_size(index), &big_endian, sizeof big_endian);
    }
    return key;
}

uint64_t hop_key_number(hop_bytes key, size_t index) {
    uint64_t big_endian = 0;
    if (key.size >= hop_key_prefix_size(index + 1))
        memcpy(&big_endian, key.data + hop_key_prefix_size(index), sizeof big_endian);
    return be64toh(big_endian);
}
