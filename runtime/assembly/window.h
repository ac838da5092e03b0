/* A service window, and the pure function that says when it is open.
 *
 * It is open exactly while the clocks of its zone show a time within it. So an hour that they skip
 * is not made up for, and one that they repeat counts twice. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define HOP_DAY_MS INT64_C(86400000)
#define HOP_DAYS_PER_WEEK 7
#define HOP_END_OF_TIME INT64_MAX

/* A time during which a zone's clocks are not changed. */
typedef struct {
    int64_t ends_ms;   /* On the wall clock. */
    int64_t offset_ms; /* Ahead of UTC. */
} hop_era;

/* Its eras ascend, and the last ends at HOP_END_OF_TIME. */
typedef struct {
    const char *name;
    const hop_era *eras;
} hop_zone;

typedef struct {
    unsigned days;     /* On which it opens, with Monday as the lowest bit. */
    int64_t from_ms;   /* After midnight. */
    int64_t length_ms; /* As the zone's clocks show it. Above 0, and at most a day. */
    hop_zone zone;
} hop_window;

typedef struct {
    bool is_closed;
    int64_t ends_ms; /* HOP_END_OF_TIME if the window is always open. */
} hop_window_phase;

/* `window` may be NULL, which is always open. */
hop_window_phase hop_window_at(const hop_window *window, int64_t wall_ms);

/* The first moment from `wall_ms` on at which both are open, or HOP_END_OF_TIME if they do not meet
 * in the next weeks. Either may be NULL. */
int64_t hop_windows_meet(const hop_window *one, const hop_window *other, int64_t wall_ms);
