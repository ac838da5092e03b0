#include "bindings/pipeline/values.h"

#include "runtime/base/hint.h"
#include "runtime/base/text.h"
#include "runtime/schema/field_names.h"

#include <math.h>
#include <sodium.h>
#include <stdio.h>
#include <strings.h>

#define WIRE(name) PROTOBUF_C_WIRE_TYPE_##name

typedef struct kind kind;

typedef struct {
    const hop_field_type *field;
    const kind *kind;
    const char *text;
    hop_notation notation;
    hop_arena *arena;
} reading;

struct kind {
    const char *name;
    bool (*read)(const reading *self, hop_wire_value *value, hop_error *error);
    ProtobufCWireType wire_type;
    bool is_signed; /* This and the next are of a whole number. */
    uint64_t largest;
};

static bool read_string(const reading *self, hop_wire_value *value, hop_error *error) {
    (void)error;
    value->bytes = hop_bytes_of_text(self->text);
    return true;
}

static bool read_bytes(const reading *self, hop_wire_value *value, hop_error *error) {
    size_t length = strlen(self->text);
    uint8_t *bytes = hop_arena_take(self->arena, length + 1);
    value->bytes.data = bytes;
    return sodium_base642bin(bytes, length, self->text, length, " \r\n", &value->bytes.size, NULL,
                             sodium_base64_VARIANT_ORIGINAL) == 0 ||
           hop_error_set(error, HOP_INVALID, "is not base64");
}

static bool read_whole(const reading *self, hop_wire_value *value, hop_error *error) {
    bool is_negative = false;
    uint64_t magnitude = 0;
    if (!hop_read_whole(self->text, self->notation, &is_negative, &magnitude, error))
        return false;
    if ((is_negative && !self->kind->is_signed) || magnitude - is_negative > self->kind->largest)
        return hop_error_set(error, HOP_INVALID, "does not fit in the type %s", self->kind->name);
    value->bits = is_negative ? -magnitude : magnitude;
    return true;
}

static bool read_zigzag(const reading *self, hop_wire_value *value, hop_error *error) {
    if (!read_whole(self, value, error))
        return false;
    value->bits = (value->bits << 1) ^ -(value->bits >> 63);
    return true;
}

static bool read_double(const reading *self, hop_wire_value *value, hop_error *error) {
    double number = 0;
    bool is_read = hop_read_real(self->text, self->notation, &number, error);
    memcpy(&value->bits, &number, sizeof number);
    return is_read;
}

static bool read_float(const reading *self, hop_wire_value *value, hop_error *error) {
    double number = 0;
    if (!hop_read_real(self->text, self->notation, &number, error))
        return false;
    float narrow = (float)number;
    uint32_t bits = 0;
    memcpy(&bits, &narrow, sizeof bits);
    value->bits = bits;
    return isfinite(narrow) || !isfinite(number) ||
           hop_error_set(error, HOP_INVALID, "does not fit in the type float");
}

static bool read_bool(const reading *self, hop_wire_value *value, hop_error *error) {
    static const char *const pairs[] = {"false", "true", "no", "yes", "0", "1", "n", "y", "f", "t"};
    for (size_t index = 0; index < HOP_COUNT(pairs); index++) {
        value->bits = index % 2;
        if (strcasecmp(pairs[index], self->text) == 0)
            return true;
    }
    return hop_error_set(error, HOP_INVALID, "is none of true, false, yes, no, 1 and 0");
}

/* The length of a prefix such as PURPOSE_ that all the choices have. */
static size_t shared_prefix_length(const hop_field_type *field) {
    const char *first = field->choices[0];
    size_t length = strlen(first);
    for (size_t index = 1; index < field->choice_count; index++)
        while (strncmp(first, field->choices[index], length) != 0)
            length--;
    while (length > 0 && first[length - 1] != '_')
        length--;
    return length;
}

static bool names_choice(const reading *self, size_t index, size_t prefix_length) {
    const char *choice = self->field->choices[index];
    char number[16];
    snprintf(number, sizeof number, "%d", self->field->choice_numbers[index]);
    return hop_text_equals(self->text, number) || hop_names_agree(self->text, choice) ||
           hop_names_agree(self->text, choice + prefix_length);
}

static bool read_enum(const reading *self, hop_wire_value *value, hop_error *error) {
    const hop_field_type *field = self->field;
    size_t index = 0;
    while (index < field->choice_count && !hop_text_equals(field->choices[index], self->text))
        index++;
    if (index == field->choice_count) {
        size_t prefix_length = shared_prefix_length(field);
        index = 0;
        while (index < field->choice_count && !names_choice(self, index, prefix_length))
            index++;
    }
    if (index < field->choice_count) {
        value->bits = (uint64_t)(int64_t)field->choice_numbers[index];
        return true;
    }
    hop_hint hint = {.wanted = ""};
    for (index = 0; index < field->choice_count; index++)
        hop_hint_offer(&hint, field->choices[index]);
    return hop_error_set(error, HOP_INVALID, "is none of %s", hop_hint_names(&hint));
}

static const kind kinds[] = {
    {"string", read_string, WIRE(LENGTH_PREFIXED), false, 0},
    {"int32", read_whole, WIRE(VARINT), true, INT32_MAX},
    {"uint32", read_whole, WIRE(VARINT), false, UINT32_MAX},
    {"int64", read_whole, WIRE(VARINT), true, INT64_MAX},
    {"uint64", read_whole, WIRE(VARINT), false, UINT64_MAX},
    {"double", read_double, WIRE(64BIT), false, 0},
    {"float", read_float, WIRE(32BIT), false, 0},
    {"bool", read_bool, WIRE(VARINT), false, 0},
    {"enum", read_enum, WIRE(VARINT), false, 0},
    {"bytes", read_bytes, WIRE(LENGTH_PREFIXED), false, 0},
    {"sint32", read_zigzag, WIRE(VARINT), true, INT32_MAX},
    {"sint64", read_zigzag, WIRE(VARINT), true, INT64_MAX},
    {"fixed32", read_whole, WIRE(32BIT), false, UINT32_MAX},
    {"fixed64", read_whole, WIRE(64BIT), false, UINT64_MAX},
    {"sfixed32", read_whole, WIRE(32BIT), true, INT32_MAX},
    {"sfixed64", read_whole, WIRE(64BIT), true, INT64_MAX},
};

bool hop_value_read(const hop_field_type *field, const char *text, hop_notation notation,
                    hop_arena *arena, hop_wire_value *value, hop_error *error) {
    reading self = {field, kinds, text, notation, arena};
    while (!hop_text_equals(self.kind->name, field->kind))
        self.kind++;
    *value = (hop_wire_value){.wire_type = self.kind->wire_type};
    return self.kind->read(&self, value, error);
}
