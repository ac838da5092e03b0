/* A view of bytes that somebody else owns. `data` may be NULL when `size` is 0. */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} hop_bytes;

static inline hop_bytes hop_bytes_at(const void *data, size_t size) {
    hop_bytes bytes = {(const uint8_t *)data, size};
    return bytes;
}

static inline hop_bytes hop_bytes_of_text(const char *text) {
    return hop_bytes_at(text, strlen(text));
}

static inline hop_bytes hop_bytes_of_field(ProtobufCBinaryData field) {
    return hop_bytes_at(field.data, field.len);
}

/* protobuf-c's fields are not const, but packing only reads them. */
static inline ProtobufCBinaryData hop_field_of_bytes(hop_bytes bytes) {
    ProtobufCBinaryData field = {bytes.size, (uint8_t *)bytes.data};
    return field;
}

/* What follows the first `count` bytes, which must exist. */
static inline hop_bytes hop_bytes_after(hop_bytes bytes, size_t count) {
    return count == 0 ? bytes : hop_bytes_at(bytes.data + count, bytes.size - count);
}

/* Moves the first `size` bytes of `rest` to `target`. Returns false if there are fewer. */
static inline bool hop_bytes_read(hop_bytes *rest, void *target, size_t size) {
    if (rest->size < size)
        return false;
    memcpy(target, rest->data, size);
    *rest = hop_bytes_after(*rest, size);
    return true;
}

/* Copies `bytes` to `target`, and returns where they end there. */
static inline uint8_t *hop_bytes_write(uint8_t *target, hop_bytes bytes) {
    if (bytes.size > 0)
        memcpy(target, bytes.data, bytes.size);
    return target + bytes.size;
}

/* Orders byte by byte, a prefix first. */
static inline int hop_bytes_compare(hop_bytes left, hop_bytes right) {
    size_t common = left.size < right.size ? left.size : right.size;
    int order = common == 0 ? 0 : memcmp(left.data, right.data, common);
    if (order != 0 || left.size == right.size)
        return order;
    return left.size < right.size ? -1 : 1;
}

static inline bool hop_bytes_start_with(hop_bytes bytes, hop_bytes prefix) {
    return bytes.size >= prefix.size &&
           hop_bytes_compare(hop_bytes_at(bytes.data, prefix.size), prefix) == 0;
}
