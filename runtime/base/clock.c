#include "runtime/base/clock.h"

#include <stdio.h>
#include <time.h>

static uint64_t read_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000 * HOP_NS_PER_MS + (uint64_t)now.tv_nsec;
}

static int64_t system_wall_ms(void *self) {
    (void)self;
    return (int64_t)(read_ns(CLOCK_REALTIME) / HOP_NS_PER_MS);
}

static uint64_t system_steady_ns(void *self) {
    (void)self;
    return hop_system_steady_ns();
}

hop_clock hop_system_clock(void) {
    return (hop_clock){.wall_ms = system_wall_ms, .steady_ns = system_steady_ns};
}

uint64_t hop_system_steady_ns(void) {
    return read_ns(CLOCK_MONOTONIC);
}

uint64_t hop_system_steady_ms(void) {
    return hop_system_steady_ns() / HOP_NS_PER_MS;
}

void hop_system_sleep_ms(uint64_t duration_ms) {
    struct timespec duration = hop_timespec_of(duration_ms * HOP_NS_PER_MS);
    nanosleep(&duration, NULL);
}

hop_time_text hop_format_time(int64_t wall_ms) {
    time_t seconds = wall_ms / 1000;
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    hop_time_text result;
    size_t length = strftime(result.text, sizeof result.text, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(result.text + length, sizeof result.text - length, ".%03dZ", (int)(wall_ms % 1000));
    return result;
}
