/* JSON as people write it, turned into a payload. */
#pragma once

#include "runtime/schema/schema.h"

/* Takes strict JSON with no repeated key, after a byte-order mark if there is one. The payload is
 * in `arena`, and passes hop_payload_check. Otherwise sets HOP_INVALID and names the place. */
HOP_MUST_USE bool hop_json_to_payload(const hop_type *type, hop_bytes json, hop_arena *arena,
                                      hop_bytes *payload, hop_error *error);

/* Whether `text` is one JSON value, by the same rules. */
HOP_MUST_USE bool hop_json_check(hop_bytes text, hop_error *error);

/* Returns `text` as a JSON string, or NULL if it is not UTF-8. */
char *hop_json_quote(hop_arena *arena, const char *text);
