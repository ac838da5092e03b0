/* The patterns of LIKE: % is any run of characters, and _ is one character of UTF-8. */
#pragma once

#include "runtime/base/arena.h"

typedef struct {
    const int *steps; /* A byte, or a wildcard. */
    size_t count;
} hop_pattern;

/* `escape` makes the byte after it plain, and may be 0. Returns false if it is the last. */
HOP_MUST_USE bool hop_pattern_read(const char *text, char escape, hop_pattern *pattern,
                                   hop_arena *arena);

bool hop_pattern_matches(hop_pattern pattern, hop_bytes text);
