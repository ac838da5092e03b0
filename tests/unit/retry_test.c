/* When a failed message returns, also across restarts. */
#include "runtime/destinations/retry.h"
#include "tests/support/descriptors.h"
#include "tests/support/world.h"

SUITE(retry);

Test(retry, retries_back_off) {
    world *module =
        world_start(LONE_A("style: async, retry: {delay: 1s, factor: 3, max_delay: 5s}"));
    world_send(module, "fail");
    world_settle(module);

    const Twohop__Admin__Event *event = world_only_event(module);
    const int64_t full_waits_ms[] = {1000, 3000, 5000, 5000};
    cr_assert_eq(event->n_history, HOP_COUNT(full_waits_ms) + 1);
    for (size_t index = 0; index < HOP_COUNT(full_waits_ms); index++) {
        int64_t wait_ms = event->history[index + 1]->time_ms - event->history[index]->time_ms;
        cr_expect_leq(wait_ms, full_waits_ms[index]);
        cr_expect_geq(wait_ms, full_waits_ms[index] * 4 / 5);
    }
}

Test(retry, wait_stays_within_its_cap_after_millions_of_failures) {
    hop_retry_policy policy = {.delay_ms = 1000, .factor = 2, .max_delay_ms = 300000};
    EXPECT_NUMBER(hop_retry_wait_ms(policy, 5000000, 0), 300000);
    EXPECT_NUMBER(hop_retry_wait_ms(policy, 5000000, 1), 240000);
    policy.delay_ms = 0;
    EXPECT_NUMBER(hop_retry_wait_ms(policy, 5000000, 0), 0);
}

Test(retry, other_messages_go_on_while_one_waits) {
    world *module = world_start(LONE_A("style: async"));
    world_send(module, "fail");
    world_run(module);
    world_send(module, "say(overtook)");
    world_run(module);
    EXPECT_CONTAINS(world_log(module), "said overtook");
    EXPECT_NUMBER(world_destination(module, "component.a")->retrying, 1);
}

Test(retry, counts_and_timers_survive_a_restart) {
    world *module = world_start(LONE_A("style: async, retry: {delay: 10s}"));
    world_send(module, "fail");
    world_advance_ms(module, 4000);
    EXPECT_TEXT(world_take_runs(module), "a<component.a#1");

    world_restart(module, NULL);
    world_advance_ms(module, 3999);
    EXPECT_TEXT(world_take_runs(module), "");
    world_advance_ms(module, 2001);
    EXPECT_TEXT(world_take_runs(module), "a<component.a#2*");

    world_restart(module, NULL);
    world_settle(module);
    EXPECT_TEXT(world_take_runs(module), "a<component.a#3* a<component.a#4* a<component.a#5*");
}

Test(retry, restart_charges_no_attempt) {
    world *module = world_start(LONE_A(""));
    world_send(module, "fail");
    world_restart(module, NULL);
    world_settle(module);
    EXPECT_TEXT(world_take_runs(module), "a<component.a#1* a<component.a#2* a<component.a#3* "
                                         "a<component.a#4* a<component.a#5*");
    EXPECT_NUMBER(world_only_event(module)->attempts, 5);
}

Test(retry, orderly_stop_flags_no_message_that_had_not_begun) {
    world *module = world_start(LONE_A(""));
    world_send(module, "");
    hop_error error;
    cr_assert(hop_engine_stop(module->engine, &error));
    world_restart(module, NULL);
    world_run(module);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1");
}

Test(retry, lowered_limit_strands_nothing) {
    world *module = world_start(LONE_A("style: async, retry: {factor: 1}"));
    world_send(module, "fail");
    world_advance_ms(module, 3000);
    EXPECT_CONTAINS(world_take_runs(module), "#4*");

    world_restart(module, LONE_A("style: async, retry: {max_failed_deliveries: 2}"));
    world_settle(module);
    EXPECT_TEXT(world_take_runs(module), "a<component.a#5*");
    EXPECT_NUMBER(world_only_event(module)->attempts, 5);
}

Test(retry, long_delay_is_not_cut_by_the_default_max_delay) {
    world *module = world_start("retry: {delay: 1h}\n" LONE_A("style: async"));
    world_send(module, "fail");
    world_advance_ms(module, UINT64_C(47) * 60 * 1000);
    EXPECT_NUMBER(module->delivery_count, 1);
    world_advance_ms(module, UINT64_C(13) * 60 * 1000);
    EXPECT_NUMBER(module->delivery_count, 2);
}
