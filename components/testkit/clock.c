/* The time of a test, which passes only when it is told to. */
#include "components/testkit/kit.h"

/* So that no time on the clock overflows, in nanoseconds. */
#define LONGEST_TEST_MS (UINT64_C(100) * 366 * 24 * 3600 * 1000)

int64_t hop_test_now(const hop_test *test) {
    return test->options.now_ms + (int64_t)test->elapsed_ms;
}

static int64_t wall_ms(void *self) {
    return hop_test_now(self);
}

static uint64_t steady_ns(void *self) {
    return ((const hop_test *)self)->elapsed_ms * HOP_NS_PER_MS;
}

hop_clock hop_kit_clock(hop_test *test) {
    return (hop_clock){.wall_ms = wall_ms, .steady_ns = steady_ns, .self = test};
}

void hop_test_advance(hop_test *test, uint64_t duration_ms) {
    if (!hop_kit_is_at_rest(test))
        return;
    if (duration_ms > LONGEST_TEST_MS - hop_min(test->elapsed_ms, LONGEST_TEST_MS)) {
        hop_kit_mistake(test, "hop_test_advance would pass 100 years. It takes milliseconds");
        return;
    }
    uint64_t end_ms = test->elapsed_ms + duration_ms;
    for (uint64_t wait_ms = hop_kit_run(test); test->elapsed_ms < end_ms;
         wait_ms = hop_kit_run(test))
        test->elapsed_ms += hop_min(wait_ms, end_ms - test->elapsed_ms);
}
