/* Numbers, durations and sizes as people write them. Units ignore letter case, and may follow a
 * space. A text that does not parse sets HOP_INVALID, with an example of one that does. */
#pragma once

#include <stdint.h>

#include "runtime/base/error.h"

/* A whole number from `low` to `high`. */
HOP_MUST_USE bool hop_parse_count(const char *text, uint64_t low, uint64_t high, uint64_t *count,
                                  hop_error *error);

/* A decimal number from `low` to `high`. */
HOP_MUST_USE bool hop_parse_number(const char *text, double low, double high, double *number,
                                   hop_error *error);

/* Such as 250ms, 1.5s or 1h30m; at most HOP_MAX_DURATION_MS. */
HOP_MUST_USE bool hop_parse_duration(const char *text, uint64_t *duration_ms, hop_error *error);

/* Such as 512, 64KiB or 10MB. */
HOP_MUST_USE bool hop_parse_size(const char *text, uint64_t *size, hop_error *error);

/* Such as 10/s, 600/m or 1/5s. Gives the time from one to the next. */
HOP_MUST_USE bool hop_parse_rate(const char *text, uint64_t *interval_ns, hop_error *error);

/* A date such as 2030-01-31, perhaps with a time such as 03:00 or T03:00:05.250, and then perhaps Z
 * or an offset such as +01:00. With neither it is UTC. */
HOP_MUST_USE bool hop_parse_time(const char *text, int64_t *wall_ms, hop_error *error);

typedef struct {
    char text[32];
} hop_quantity_text;

/* Rounded for reading: 250ms, 1.5s, 12m. */
hop_quantity_text hop_format_duration(uint64_t duration_ms);

/* Exact: 16MiB, or 1000 bytes. */
hop_quantity_text hop_format_size(uint64_t size);
