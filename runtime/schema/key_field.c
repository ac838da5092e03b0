#include "runtime/schema/key_field.h"

#include "runtime/base/text.h"
#include "runtime/schema/field_names.h"
#include "runtime/schema/wire_field.h"

#include <endian.h>
#include <inttypes.h>

static bool can_be_key(ProtobufCType type) {
    return type != PROTOBUF_C_TYPE_MESSAGE && type != PROTOBUF_C_TYPE_BYTES &&
           type != PROTOBUF_C_TYPE_BOOL && type != PROTOBUF_C_TYPE_FLOAT &&
           type != PROTOBUF_C_TYPE_DOUBLE;
}

static bool check_step(const ProtobufCFieldDescriptor *step, bool is_last, hop_error *error) {
    if (step->label == PROTOBUF_C_LABEL_REPEATED)
        return hop_error_set(error, HOP_INVALID,
                             "\"%s\" is a list or a map. Name a field with one value.", step->name);
    if (is_last)
        return can_be_key(step->type) ||
               hop_error_set(error, HOP_INVALID,
                             "\"%s\" cannot be a key. Name a string, an integer or an enum.",
                             step->name);
    return step->type == PROTOBUF_C_TYPE_MESSAGE ||
           hop_error_set(error, HOP_INVALID, "\"%s\" has no fields. End the path there.",
                         step->name);
}

bool hop_key_field_find(const hop_type *type, const char *path, hop_key_field *field,
                        hop_arena *arena, hop_error *error) {
    hop_key_field found = {.path = path};
    const ProtobufCMessageDescriptor *layout = hop_type_layout(type);
    char *rest = hop_arena_text(arena, hop_bytes_of_text(path));
    while (rest != NULL) {
        const ProtobufCFieldDescriptor *step = hop_layout_field(layout, strsep(&rest, "."), error);
        if (step == NULL || !check_step(step, rest == NULL, error))
            return false;
        HOP_PUSH(arena, found.steps, found.step_count, step);
        layout = step->descriptor;
    }
    if (hop_type_is_sensitive_at(type, path))
        return hop_error_set(error, HOP_INVALID,
                             "\"%s\" is sensitive, and keys are shown to operators. Name another.",
                             path);
    *field = found;
    return true;
}

/* A message may come in pieces, and of a value the last one counts. */
static bool find_value(const hop_key_field *key, size_t depth, hop_bytes rest,
                       hop_wire_field *value) {
    const ProtobufCFieldDescriptor *step = key->steps[depth];
    while (rest.size > 0) {
        hop_wire_field field;
        if (!hop_wire_read_field(&rest, &field))
            return false;
        if (field.number != step->id)
            continue;
        if (field.wire_type != hop_wire_type_of(step->type))
            return false;
        if (depth + 1 == key->step_count)
            *value = field;
        else if (!find_value(key, depth + 1, field.content, value))
            return false;
    }
    return true;
}

static uint64_t bits_of(const hop_wire_field *value) {
    uint64_t little_endian = 0;
    hop_bytes_write((uint8_t *)&little_endian, value->content);
    return value->wire_type == PROTOBUF_C_WIRE_TYPE_VARINT ? value->varint : le64toh(little_endian);
}

static int64_t unzigzag(uint64_t bits) {
    return (int64_t)(bits >> 1) ^ -(int64_t)(bits & 1);
}

static const char *spell_number(ProtobufCType type, uint64_t bits, hop_arena *arena) {
    switch (type) {
    case PROTOBUF_C_TYPE_UINT32:
    case PROTOBUF_C_TYPE_FIXED32:
        return hop_arena_printf(arena, "%" PRIu32, (uint32_t)bits);
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
        return hop_arena_printf(arena, "%" PRIu64, bits);
    case PROTOBUF_C_TYPE_SINT32:
        return hop_arena_printf(arena, "%" PRId64, unzigzag((uint32_t)bits));
    case PROTOBUF_C_TYPE_SINT64:
        return hop_arena_printf(arena, "%" PRId64, unzigzag(bits));
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SFIXED64:
        return hop_arena_printf(arena, "%" PRId64, (int64_t)bits);
    default:
        return hop_arena_printf(arena, "%" PRId32, (int32_t)bits);
    }
}

static const ProtobufCFieldDescriptor *last_step(const hop_key_field *field) {
    return field->steps[field->step_count - 1];
}

bool hop_key_field_read(const hop_key_field *field, hop_bytes payload, hop_arena *arena,
                        const char **key) {
    *key = NULL;
    hop_wire_field value = {0};
    if (!find_value(field, 0, payload, &value))
        return false;

    ProtobufCType type = last_step(field)->type;
    if (type != PROTOBUF_C_TYPE_STRING && value.number != 0)
        *key = spell_number(type, bits_of(&value), arena);
    else if (value.content.size > 0)
        *key = hop_arena_text(arena, value.content);
    return type != PROTOBUF_C_TYPE_STRING || hop_is_text(value.content);
}

bool hop_key_field_defaults_to_zero(const hop_key_field *field) {
    return field->step_count > 0 && last_step(field)->type != PROTOBUF_C_TYPE_STRING &&
           last_step(field)->label == PROTOBUF_C_LABEL_NONE;
}
