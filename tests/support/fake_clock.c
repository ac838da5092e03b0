#include "tests/support/fake_clock.h"

static int64_t wall_ms(void *self) {
    return ((const fake_clock *)self)->wall_ms;
}

static uint64_t steady_ns(void *self) {
    return ((const fake_clock *)self)->steady_ms * HOP_NS_PER_MS;
}

hop_clock fake_clock_interface(fake_clock *clock) {
    return (hop_clock){.wall_ms = wall_ms, .steady_ns = steady_ns, .self = clock};
}

void fake_clock_advance(fake_clock *clock, uint64_t duration_ms) {
    clock->wall_ms += (int64_t)duration_ms;
    clock->steady_ms += duration_ms;
}
