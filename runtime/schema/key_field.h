/* The field of a payload that is its key. It is read from the packed bytes, since the engine does
 * that for every message of a keyed destination. */
#pragma once

#include "runtime/schema/schema.h"

/* A zeroed one is no field. */
typedef struct {
    const char *path;
    const ProtobufCFieldDescriptor **steps; /* The outermost first. */
    size_t step_count;
} hop_key_field;

/* Takes a path such as "employee.id". Sets HOP_INVALID unless it leads to one string, integer or
 * enum that is not sensitive. */
HOP_MUST_USE bool hop_key_field_find(const hop_type *type, const char *path, hop_key_field *field,
                                     hop_arena *arena, hop_error *error);

/* Gives the value as text, a number in decimal; or NULL if it is absent or empty. Returns false if
 * the way to it does not decode. */
HOP_MUST_USE bool hop_key_field_read(const hop_key_field *field, hop_bytes payload,
                                     hop_arena *arena, const char **key);

/* Whether a payload without it has the key "0", as protobuf cannot tell the two apart. */
bool hop_key_field_defaults_to_zero(const hop_key_field *field);
