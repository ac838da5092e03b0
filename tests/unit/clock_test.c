/* A wall clock that is set, by hand or by the network. */
#include "tests/support/descriptors.h"
#include "tests/support/world.h"

SUITE(clock);

#define YEAR_MS (INT64_C(365) * 24 * 3600 * 1000)

static world *start_with_a_retry_in_ten_seconds(void) {
    world *module = world_start("retry: {delay: 10s}\n" LONE_A("style: async"));
    world_send(module, "once(fail)");
    world_run(module);
    world_take_runs(module);
    return module;
}

static void expect_retry_on_time(world *module) {
    world_advance_ms(module, 7999);
    EXPECT_TEXT(world_take_runs(module), "");
    world_advance_ms(module, 2001);
    EXPECT_TEXT(world_take_runs(module), "a<component.a#2*");
}

Test(clock, step_neither_hurries_nor_stalls_a_retry) {
    for (int64_t step_ms = -YEAR_MS; step_ms <= YEAR_MS; step_ms += 2 * YEAR_MS) {
        world *module = start_with_a_retry_in_ten_seconds();
        module->clock.wall_ms += step_ms;
        expect_retry_on_time(module);
    }
}

Test(clock, step_back_over_a_restart_stalls_no_retry) {
    world *module = start_with_a_retry_in_ten_seconds();
    module->clock.wall_ms -= YEAR_MS;
    world_restart(module, NULL);
    expect_retry_on_time(module);
}
