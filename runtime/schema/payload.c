#include "runtime/schema/payload.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/schema/document.h"

#define MAX_VARINT_SIZE 10
#define MAX_TAG_SIZE 5
#define MAX_TRACKED_FIELDS 1024

typedef struct {
    uint32_t number;
    ProtobufCWireType wire_type;
    hop_bytes content; /* Of a field that is prefixed with its length. */
} wire_field;

/* Which of a message's fields were present, by their index. */
typedef struct {
    uint64_t words[MAX_TRACKED_FIELDS / 64];
} field_set;

static bool check_message(const ProtobufCMessageDescriptor *type, hop_bytes bytes, int depth,
                          hop_error *error);

static bool read_varint(hop_bytes *rest, size_t max_size, uint64_t *value) {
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

static bool read_bytes(hop_bytes *rest, uint64_t size, hop_bytes *content) {
    if (size > rest->size)
        return false;
    *content = hop_bytes_at(rest->data, size);
    *rest = hop_bytes_after(*rest, size);
    return true;
}

static bool read_value(hop_bytes *rest, ProtobufCWireType wire_type, hop_bytes *content) {
    uint64_t value = 0;
    switch (wire_type) {
    case PROTOBUF_C_WIRE_TYPE_VARINT:
        return read_varint(rest, MAX_VARINT_SIZE, &value);
    case PROTOBUF_C_WIRE_TYPE_64BIT:
        return read_bytes(rest, sizeof(uint64_t), content);
    case PROTOBUF_C_WIRE_TYPE_32BIT:
        return read_bytes(rest, sizeof(uint32_t), content);
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        return read_varint(rest, MAX_TAG_SIZE, &value) && read_bytes(rest, value, content);
    default:
        return false;
    }
}

static bool read_field(hop_bytes *rest, wire_field *field) {
    uint64_t tag = 0;
    if (!read_varint(rest, MAX_TAG_SIZE, &tag) || tag > UINT32_MAX)
        return false;
    *field = (wire_field){.number = (uint32_t)(tag >> 3), .wire_type = tag & 7};
    return field->number != 0 && read_value(rest, field->wire_type, &field->content);
}

static ProtobufCWireType wire_type_of(ProtobufCType type) {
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

static bool is_packed_list(const ProtobufCFieldDescriptor *declared, const wire_field *field) {
    if (declared->label != PROTOBUF_C_LABEL_REPEATED ||
        field->wire_type != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
        return false;
    hop_bytes item = {0};
    for (hop_bytes rest = field->content; rest.size > 0;)
        if (!read_value(&rest, wire_type_of(declared->type), &item))
            return false;
    return true;
}

static bool check_field(const ProtobufCMessageDescriptor *type,
                        const ProtobufCFieldDescriptor *declared, const wire_field *field,
                        int depth, hop_error *error) {
    if (field->wire_type != wire_type_of(declared->type))
        return is_packed_list(declared, field) ||
               hop_error_set(error, HOP_INVALID, "field \"%s\" of %s holds a value of another type",
                             declared->name, type->name);
    if (declared->type == PROTOBUF_C_TYPE_MESSAGE)
        return check_message(declared->descriptor, field->content, depth + 1, error);
    if (declared->type == PROTOBUF_C_TYPE_STRING && !hop_is_text(field->content))
        return hop_error_set(error, HOP_INVALID,
                             "field \"%s\" of %s is a string, but holds a NUL or is not UTF-8",
                             declared->name, type->name);
    return true;
}

static int compare_with_field(const void *number, const void *field) {
    uint32_t wanted = *(const uint32_t *)number;
    uint32_t id = ((const ProtobufCFieldDescriptor *)field)->id;
    return (wanted > id) - (wanted < id);
}

static const ProtobufCFieldDescriptor *find_field(const ProtobufCMessageDescriptor *type,
                                                  uint32_t number) {
    if (type->n_fields == 0)
        return NULL;
    return bsearch(&number, type->fields, type->n_fields, sizeof *type->fields, compare_with_field);
}

static bool check_required(const ProtobufCMessageDescriptor *type, const field_set *present,
                           hop_error *error) {
    for (size_t index = 0; index < hop_min(type->n_fields, MAX_TRACKED_FIELDS); index++) {
        bool is_present = (present->words[index / 64] >> (index % 64) & 1) != 0;
        if (type->fields[index].label == PROTOBUF_C_LABEL_REQUIRED && !is_present)
            return hop_error_set(error, HOP_INVALID, "required field \"%s\" of %s is missing",
                                 type->fields[index].name, type->name);
    }
    return true;
}

static bool check_message(const ProtobufCMessageDescriptor *type, hop_bytes bytes, int depth,
                          hop_error *error) {
    if (depth > HOP_MAX_PAYLOAD_DEPTH)
        return hop_error_set(error, HOP_INVALID, "%s is nested deeper than the limit of %d",
                             type->name, HOP_MAX_PAYLOAD_DEPTH);
    field_set present = {{0}};
    for (hop_bytes rest = bytes; rest.size > 0;) {
        size_t offset = bytes.size - rest.size;
        wire_field field;
        if (!read_field(&rest, &field))
            return hop_error_set(error, HOP_INVALID,
                                 "%s is cut short or is not protobuf, at byte %zu of %zu",
                                 type->name, offset, bytes.size);
        const ProtobufCFieldDescriptor *declared = find_field(type, field.number);
        if (declared == NULL)
            continue;
        if (!check_field(type, declared, &field, depth, error))
            return false;
        size_t index = (size_t)(declared - type->fields);
        if (index < MAX_TRACKED_FIELDS)
            present.words[index / 64] |= UINT64_C(1) << (index % 64);
    }
    return check_required(type, &present, error);
}

bool hop_payload_check(const ProtobufCMessageDescriptor *type, hop_bytes payload,
                       hop_error *error) {
    return hop_layout_is_document(type) || check_message(type, payload, 1, error);
}
