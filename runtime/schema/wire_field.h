/* The fields of packed protobuf, one at a time. Each reader moves `rest` past what it has read, and
 * returns false for bytes that are cut short or are not protobuf. */
#pragma once

#include "runtime/base/bytes.h"

#define HOP_MAX_VARINT_SIZE 10
#define HOP_MAX_TAG_SIZE 5

typedef struct {
    uint32_t number;
    ProtobufCWireType wire_type;
    uint64_t varint;
    hop_bytes content; /* Of any other wire type. */
} hop_wire_field;

static inline bool hop_wire_read_varint(hop_bytes *rest, size_t max_size, uint64_t *value) {
    *value = 0;
    for (size_t index = 0; index < rest->size && index < max_size; index++) {
        *value |= (uint64_t)(rest->data[index] & 0x7F) << (7 * index);
        if (rest->data[index] < 0x80) {
            *rest = hop_bytes_after(*rest, index + 1);
            return true;
        }
    }
    return false;
}

static inline bool hop_wire_read_bytes(hop_bytes *rest, uint64_t size, hop_bytes *content) {
    if (size > rest->size)
        return false;
    *content = hop_bytes_at(rest->data, size);
    *rest = hop_bytes_after(*rest, size);
    return true;
}

/* Reads the value of a field whose wire type is set. */
static inline bool hop_wire_read_value(hop_bytes *rest, hop_wire_field *field) {
    uint64_t size = 0;
    switch (field->wire_type) {
    case PROTOBUF_C_WIRE_TYPE_VARINT:
        return hop_wire_read_varint(rest, HOP_MAX_VARINT_SIZE, &field->varint);
    case PROTOBUF_C_WIRE_TYPE_64BIT:
        return hop_wire_read_bytes(rest, sizeof(uint64_t), &field->content);
    case PROTOBUF_C_WIRE_TYPE_32BIT:
        return hop_wire_read_bytes(rest, sizeof(uint32_t), &field->content);
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        return hop_wire_read_varint(rest, HOP_MAX_TAG_SIZE, &size) &&
               hop_wire_read_bytes(rest, size, &field->content);
    default:
        return false;
    }
}

static inline bool hop_wire_read_field(hop_bytes *rest, hop_wire_field *field) {
    uint64_t tag = 0;
    if (!hop_wire_read_varint(rest, HOP_MAX_TAG_SIZE, &tag) || tag > UINT32_MAX)
        return false;
    *field = (hop_wire_field){.number = (uint32_t)(tag >> 3), .wire_type = tag & 7};
    return field->number != 0 && hop_wire_read_value(rest, field);
}

static inline ProtobufCWireType hop_wire_type_of(ProtobufCType type) {
    switch (type) {
    case PROTOBUF_C_TYPE_SFIXED32:
    case PROTOBUF_C_TYPE_FIXED32:
    case PROTOBUF_C_TYPE_FLOAT:
        return PROTOBUF_C_WIRE_TYPE_32BIT;
    case PROTOBUF_C_TYPE_SFIXED64:
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_DOUBLE:
        return PROTOBUF_C_WIRE_TYPE_64BIT;
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_BYTES:
    case PROTOBUF_C_TYPE_MESSAGE:
        return PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    default:
        return PROTOBUF_C_WIRE_TYPE_VARINT;
    }
}
