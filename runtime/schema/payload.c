#include "runtime/schema/payload.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/schema/document.h"
#include "runtime/schema/wire_field.h"

#define MAX_TRACKED_FIELDS 1024

/* Which of a message's fields were present, by their index. */
typedef struct {
    uint64_t words[MAX_TRACKED_FIELDS / 64];
} field_set;

static bool check_message(const ProtobufCMessageDescriptor *type, hop_bytes bytes, int depth,
                          hop_error *error);

static bool is_packed_list(const ProtobufCFieldDescriptor *declared, const hop_wire_field *field) {
    if (declared->label != PROTOBUF_C_LABEL_REPEATED ||
        field->wire_type != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
        return false;
    hop_wire_field item = {.wire_type = hop_wire_type_of(declared->type)};
    for (hop_bytes rest = field->content; rest.size > 0;)
        if (!hop_wire_read_value(&rest, &item))
            return false;
    return true;
}

static bool check_field(const ProtobufCMessageDescriptor *type,
                        const ProtobufCFieldDescriptor *declared, const hop_wire_field *field,
                        int depth, hop_error *error) {
    if (field->wire_type != hop_wire_type_of(declared->type))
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
        hop_wire_field field;
        if (!hop_wire_read_field(&rest, &field))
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
