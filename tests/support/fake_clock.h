/* A clock that moves only by hand. */
#pragma once

#include "runtime/base/clock.h"

typedef struct {
    int64_t wall_ms;
    uint64_t steady_ms;
} fake_clock;

#define FAKE_CLOCK_START ((fake_clock){.wall_ms = INT64_C(1800000000000), .steady_ms = 1000})

hop_clock fake_clock_interface(fake_clock *clock);
void fake_clock_advance(fake_clock *clock, uint64_t duration_ms);
