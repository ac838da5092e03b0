/* Text that came from a user, made safe to keep and to show. */
#pragma once

#include <stdio.h>

#include "runtime/base/arena.h"

/* What is shown in place of a sensitive value. */
#define HOP_MASK "[masked]"

/* Whether `bytes` are UTF-8 with no NUL, which a C string could not hold. */
bool hop_is_text(hop_bytes bytes);

/* Returns `bytes` as UTF-8 of at most HOP_MAX_ERROR_SIZE. A byte that is not text becomes `\xNN`,
 * and a text that is too long ends with a note that it was cut. */
HOP_NEVER_NULL char *hop_text_repair(hop_arena *arena, hop_bytes bytes);

/* The same, for a C string. */
HOP_NEVER_NULL char *hop_text_keep(hop_arena *arena, const char *text);

/* Returns the UTF-8 `text`, or if that is longer than `size`, its start and three dots. */
HOP_NEVER_NULL char *hop_text_shorten(hop_arena *arena, hop_bytes text, size_t size);

/* Returns `text` on one line, with each control character and stray byte as an escape. */
HOP_NEVER_NULL char *hop_text_printable(hop_arena *arena, const char *text);

/* Returns `json` with the control characters that JSON allows raw, but a terminal obeys, escaped.
 */
HOP_NEVER_NULL char *hop_text_printable_json(hop_arena *arena, const char *json);

/* Returns `bytes` without the byte-order mark that some editors put first. */
hop_bytes hop_text_skip_mark(hop_bytes bytes);

static inline bool hop_text_equals(const char *left, const char *right) {
    return strcmp(left, right) == 0;
}

static inline bool hop_text_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The ending of an English noun for `count` of it. */
static inline const char *hop_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}
