#include "runtime/schema/json.h"

#include <jansson.h>
#include <stdlib.h>

#include "runtime/base/text.h"
#include "runtime/schema/payload.h"

bool hop_json_check(hop_bytes text, hop_error *error) {
    if (text.size == 0)
        return hop_error_set(error, HOP_INVALID, "there is no JSON. An empty message is {}");

    /* The values are thrown away, so reading integers as reals only spares them a range check. */
    size_t flags =
        JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL;
    json_error_t cause;
    json_t *value = json_loadb((const char *)text.data, text.size, flags, &cause);
    if (value != NULL) {
        json_decref(value);
        return true;
    }
    if (json_error_code(&cause) == json_error_invalid_utf8)
        return hop_error_set(error, HOP_INVALID, "not UTF-8 at column %d, as JSON must be",
                             cause.column + 1);
    if (cause.line > 1)
        return hop_error_set(error, HOP_INVALID, "not JSON at line %d, column %d: %s", cause.line,
                             cause.column, cause.text);
    return hop_error_set(error, HOP_INVALID, "not JSON at column %d: %s", cause.column, cause.text);
}

bool hop_json_to_payload(const hop_type *type, hop_bytes json, hop_arena *arena, hop_bytes *payload,
                         hop_error *error) {
    json = hop_text_skip_mark(json);
    return hop_json_check(json, error) && hop_type_from_json(type, json, arena, payload, error) &&
           hop_payload_check(hop_type_layout(type), *payload, error);
}

char *hop_json_quote(hop_arena *arena, const char *text) {
    json_t *string = json_string(text);
    char *dumped = json_dumps(string, JSON_ENCODE_ANY);
    char *quoted = dumped == NULL ? NULL : hop_arena_text(arena, hop_bytes_of_text(dumped));
    free(dumped);
    json_decref(string);
    return quoted;
}
