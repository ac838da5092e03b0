/* Holds and rates. */
#include "tests/support/descriptors.h"
#include "tests/support/world.h"

SUITE(outage);

#define MINUTE_MS UINT64_C(60000)

static const char *unavailable(void) {
    return text_of("needs(%s)", scratch_path("up"));
}

static const char *state_of(world *module, const char *destination) {
    return world_destination(module, destination)->state;
}

static void send_numbered(world *module, size_t count, const char *script) {
    for (size_t number = 1; number <= count; number++) {
        world_send_labelled(module, text_of("m%zu", number), script);
        world_run(module);
    }
}

Test(outage, unavailable_holds_the_destination) {
    world *module = world_start(A_THEN_B_THEN_C("style: async", ""));
    send_numbered(module, 5, text_of("next(next(%s))", unavailable()));
    EXPECT_NUMBER(count_of(world_take_runs(module), "b<"), 1);
    EXPECT_TEXT(state_of(module, "component.b"), "held");
    EXPECT_TEXT(world_destination(module, "component.b")->error, "it is down");
    EXPECT_TEXT(state_of(module, "component.c"), "active");

    /* The probes come after about 1, 2, 4, 8, 16 and 32 seconds more. */
    world_advance_ms(module, 64000);
    EXPECT_NUMBER(count_of(world_take_runs(module), "b<component.b#1"), 6);
    EXPECT_NUMBER(count_of(world_log(module), "ran m1 component.b"), 2 * 4);
    EXPECT_NUMBER(count_of(world_log(module), "ran m5 component.b"), 2 * 3);

    world_restart(module, NULL);
    EXPECT_TEXT(state_of(module, "component.b"), "held");
    write_scratch("up", "");
    world_advance_ms(module, 2 * MINUTE_MS);
    EXPECT_TEXT(state_of(module, "component.b"), "active");
    EXPECT_NUMBER(world_destination(module, "component.b")->completed, 5);
    EXPECT_LACKS(world_log(module), "#2");
}

Test(outage, held_target_is_not_bypassed) {
    world *module = world_start(LONE_A(""));
    send_numbered(module, 3, unavailable());
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1");
    EXPECT_TEXT(state_of(module, "export.in"), "held");
    EXPECT_NUMBER(world_destination(module, "component.a")->depth, 3);

    write_scratch("up", "");
    world_advance_ms(module, 1000);
    world_send(module, "");
    world_run(module);
    EXPECT_TEXT(world_take_runs(module),
                "a<component.a#1* a<component.a#1 a<component.a#1 a<export.in#1");
}

Test(outage, hold_takes_back_what_has_not_begun) {
    world *module = world_start(LONE_A("style: async"));
    for (size_t count = 0; count < 4; count++)
        world_send(module, unavailable());
    world_turn(module);
    hop_engine_report(module->engine, world_handle(module));
    world_turn(module);
    world_run(module);
    EXPECT_TEXT(world_take_runs(module), "a<component.a#1");
    EXPECT_NUMBER(world_destination(module, "component.a")->in_flight, 0);
}

Test(outage, hold_after_counts_different_messages_in_a_row) {
    const char *broken = text_of("requires(%s)", scratch_path("up"));
    world *module = world_start(LONE_A("style: async, hold_after: 3"));
    send_numbered(module, 1, broken);
    world_advance_ms(module, 4000);
    send_numbered(module, 1, "");
    send_numbered(module, 2, broken);
    EXPECT_TEXT(state_of(module, "component.a"), "active");

    send_numbered(module, 1, broken);
    EXPECT_TEXT(state_of(module, "component.a"), "held");
    world_settle(module);
    write_scratch("up", "");
    world_settle(module);
    EXPECT_NUMBER(world_destination(module, "component.a")->completed, 5);
}

Test(outage, unavailable_cannot_hide_a_poison_message) {
    world *module = world_start(LONE_A("style: async"));
    world_send(module, unavailable());
    for (size_t second = 0; second < 60; second++) {
        world_send(module, "");
        world_advance_ms(module, 1000);
    }
    EXPECT_NUMBER(world_only_event(module)->attempts, 5);
    EXPECT_NUMBER(world_destination(module, "component.a")->completed, 60);
}

Test(outage, bad_messages_at_both_ends_do_not_keep_a_hold) {
    world *module = world_start(LONE_A("style: async, retry: {max_delay: 1s}"));
    send_numbered(module, 1, unavailable());
    send_numbered(module, 3, "");
    send_numbered(module, 1, unavailable());
    world_advance_ms(module, MINUTE_MS);
    EXPECT_NUMBER(world_destination(module, "component.a")->completed, 3);
}

Test(outage, hold_ends_at_max_hold) {
    world *module = world_start(LONE_A("style: async"));
    world_send(module, unavailable());
    world_advance_ms(module, MINUTE_MS * 60 * 24 - 1);
    EXPECT_LACKS(world_log(module), "failure:");
    world_advance_ms(module, MINUTE_MS);
    EXPECT_NUMBER(world_only_event(module)->attempts, 5);

    world_send(module, unavailable());
    world_run(module);
    EXPECT_TEXT(state_of(module, "component.a"), "held");
}

static size_t runs_in(world *module, uint64_t duration_ms) {
    world_advance_ms(module, duration_ms);
    return count_of(world_take_runs(module), "<");
}

Test(outage, rate_limits_deliveries) {
    world *module = world_start(LONE_A("rate: 10/s, retry: {delay: 1ms}"));
    for (size_t count = 0; count < 30; count++)
        world_send(module, "once(fail)");
    EXPECT_NUMBER(runs_in(module, 999), 10);
    for (size_t second = 0; second < 5; second++)
        EXPECT_NUMBER(runs_in(module, 1000), 10);
    EXPECT_NUMBER(world_destination(module, "component.a")->completed, 30);
    EXPECT_LACKS(world_log(module), "export.in#");
}

Test(outage, rate_holds_for_a_released_backlog_and_across_a_restart) {
    world *module = world_start(LONE_A("rate: 1/10s, retry: {max_delay: 10s}"));
    send_numbered(module, 20, unavailable());
    runs_in(module, 10 * MINUTE_MS);
    write_scratch("up", "");
    EXPECT_NUMBER(runs_in(module, MINUTE_MS), 6);
    for (size_t count = 0; count < 5; count++) {
        world_restart(module, NULL);
        world_advance_ms(module, 2000);
    }
    EXPECT_NUMBER(runs_in(module, 0), 1);
}

Test(outage, export_has_a_rate_too) {
    world *module = world_start("components: {a: {implementation: leaf}}\n"
                                "exports: {in: {target: a, rate: 120/m}}\n");
    send_numbered(module, 10, "");
    EXPECT_NUMBER(runs_in(module, 1999), 4);
}

Test(outage, raised_rate_takes_effect_at_the_start) {
    world *module = world_start(LONE_A("rate: 1/h"));
    send_numbered(module, 5, "");
    world_restart(module, LONE_A("rate: 100/s"));
    EXPECT_NUMBER(runs_in(module, 100), 5);
}

Test(outage, retry_after_outlasts_the_hold) {
    world *module = world_start(LONE_A(""));
    world_send(module, unavailable());
    world_send(module, "");
    hop_outcome *turned_back = world_handle(module);
    turned_back->failure->retry_after_ms = MINUTE_MS;
    hop_engine_report(module->engine, turned_back);
    write_scratch("up", "");
    EXPECT_NUMBER(runs_in(module, MINUTE_MS - 1), 2);
    EXPECT_TEXT(state_of(module, "component.a"), "active");
    EXPECT_NUMBER(runs_in(module, 1), 1);
}
