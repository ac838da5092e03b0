/* The check that every payload passes before protobuf-c unpacks it. protobuf-c itself overflows the
 * stack on deep nesting, takes any bytes for a string, and never says what was wrong. */
#pragma once

#include "runtime/base/bytes.h"
#include "runtime/base/error.h"

/* Whether `payload` is a whole message of `type`, nested at most HOP_MAX_PAYLOAD_DEPTH deep, whose
 * strings are UTF-8 with no NUL. Otherwise sets HOP_INVALID, and names the field.
 * Of `type` it reads the name and the fields; of each field, name, id, label, type, descriptor. */
HOP_MUST_USE bool hop_payload_check(const ProtobufCMessageDescriptor *type, hop_bytes payload,
                                    hop_error *error);
