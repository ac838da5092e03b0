/* Numbers and times as documents write them. What could be read in two ways is refused, unless the
 * notation settles it. Each error is HOP_INVALID, and its text goes on from the value: "is not a
 * number". */
#pragma once

#include "runtime/base/error.h"

#include <stdint.h>

typedef struct {
    char decimal_mark; /* 0 if nobody has said. */
    /* The format itself speaks for a point, so a fraction such as 1.234 needs no more. */
    bool is_point_usual;
    const char *date_format; /* For strptime, or "". */
} hop_notation;

/* numbers.c: both take a sign and groups of thousands, such as -1,234,567 or 1 234. */
HOP_MUST_USE bool hop_read_whole(const char *text, hop_notation notation, bool *is_negative,
                                 uint64_t *magnitude, hop_error *error);
HOP_MUST_USE bool hop_read_real(const char *text, hop_notation notation, double *number,
                                hop_error *error);
/* numbers.c: whether the one mark in `text` could divide thousands as well as begin decimals. */
bool hop_number_is_ambiguous(const char *text);

typedef struct {
    int64_t seconds; /* Since 1970. */
    uint32_t nanoseconds;
} hop_moment;

/* times.c: takes ISO 8601, and the notation's format or else those whose order is beyond doubt. A
 * time with no offset is in UTC. */
HOP_MUST_USE bool hop_read_moment(const char *text, hop_notation notation, hop_moment *moment,
                                  hop_error *error);
