/* Time, as an interface, so that a test can move it by hand. */
#pragma once

#include <stdint.h>
#include <time.h>

#define HOP_NEVER UINT64_MAX
#define HOP_NS_PER_MS UINT64_C(1000000)

typedef struct {
    /* Milliseconds since 1970. It may step either way, so it is shown and never waited for. */
    int64_t (*wall_ms)(void *self);
    /* Nanoseconds since some moment. It only goes forward. */
    uint64_t (*steady_ns)(void *self);
    void *self;
} hop_clock;

/* The machine's clock. Its steady time is the same in every process. */
hop_clock hop_system_clock(void);
uint64_t hop_system_steady_ns(void);
uint64_t hop_system_steady_ms(void);
void hop_system_sleep_ms(uint64_t duration_ms);

static inline struct timespec hop_timespec_of(uint64_t time_ns) {
    const uint64_t ns_per_second = 1000 * HOP_NS_PER_MS;
    return (struct timespec){.tv_sec = (time_t)(time_ns / ns_per_second),
                             .tv_nsec = (long)(time_ns % ns_per_second)};
}

typedef struct {
    char text[40];
} hop_time_text;

/* RFC 3339 in UTC, with milliseconds. */
hop_time_text hop_format_time(int64_t wall_ms);
