/* The text of a plain value, as protobuf's wire format has it. */
#pragma once

#include "bindings/pipeline/notation.h"
#include "runtime/schema/schema.h"

typedef struct {
    ProtobufCWireType wire_type;
    uint64_t bits;
    hop_bytes bytes; /* In place of the bits, if it is prefixed with its length. */
} hop_wire_value;

/* Reads one item of a field that holds no message. `value` may borrow from `text`. The error goes
 * on from the value, as in notation.h. */
HOP_MUST_USE bool hop_value_read(const hop_field_type *field, const char *text,
                                 hop_notation notation, hop_arena *arena, hop_wire_value *value,
                                 hop_error *error);
