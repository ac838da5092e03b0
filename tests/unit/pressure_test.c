/* Destinations at their max_depth. A delayed message fills one without being delivered. */
#include "tests/support/descriptors.h"
#include "tests/support/linked_probe.h"
#include "tests/support/probe/script.h"
#include "tests/support/world.h"

SUITE(pressure);

static const Twohop__Wire__Receipt *offer(world *module, char *producer, uint64_t sequence) {
    Twohop__Wire__Message *message =
        wire_message("in", "Run", probe_job("", "later()", test_arena()));
    return world_send_batch(module, producer, 0, sequence, MESSAGES(message))->receipt;
}

Test(pressure, full_destination_pushes_back_at_the_edge) {
    world *module = world_start("components:\n"
                                "  a: {implementation: relay, references: {next: b}}\n"
                                "  b: {implementation: leaf, style: async, max_depth: 2}\n"
                                "  c: {implementation: leaf}\n"
                                "exports: {in: {target: a, max_depth: 3}, side: {target: c}}\n");
    char *producer = world_enrol(module);
    for (uint64_t sequence = 1; sequence <= 5; sequence++) {
        EXPECT_NUMBER(offer(module, producer, sequence)->stored_through, sequence);
        world_run(module);
    }
    EXPECT_NUMBER(world_destination(module, "component.b")->depth, 2);
    EXPECT_NUMBER(world_destination(module, "export.in")->depth, 3);
    EXPECT_CONTAINS(world_destination(module, "export.in")->error, "component.b is full");

    const Twohop__Wire__Receipt *receipt = offer(module, producer, 6);
    EXPECT_NUMBER(receipt->stored_through, 5);
    EXPECT_CONTAINS(receipt->wait_reason, "export.in is full, at its max_depth of 3");

    world_send_message(module, wire_message("side", "Run", (hop_bytes){0}));
    world_run(module);
    EXPECT_NUMBER(world_destination(module, "export.side")->completed, 1);

    world_advance_ms(module, PROBE_DELAY_MS);
    EXPECT_NUMBER(offer(module, producer, 6)->stored_through, 6);
    world_settle(module);
    EXPECT_NUMBER(world_destination(module, "component.b")->completed, 6);
}

Test(pressure, cycle_of_full_destinations_drains) {
    world *module = world_start(
        "components:\n"
        "  a: {implementation: relay, references: {next: b}, style: async, max_depth: 1}\n"
        "  b: {implementation: relay, references: {next: a}, style: async, max_depth: "
        "1}\n" EXPORT_IN);
    world_send(module, "next(next(next() next()) next(next() next())) next(next() next())");
    world_run(module);
    EXPECT_NUMBER(world_destination(module, "component.a")->completed, 5);
    EXPECT_NUMBER(world_destination(module, "component.b")->completed, 6);
}

Test(pressure, full_internal_queue_leaves_the_message_on_the_export) {
    world *module = world_start(
        "components:\n"
        "  a: {implementation: leaf, max_depth: 1, retry: {delay: 1m, max_failed_deliveries: 2}}\n"
        "exports: {in: {target: a, retry: {delay: 1s, max_failed_deliveries: 2}}}\n");
    world_send(module, "fail");
    world_run(module);
    world_advance_ms(module, 500);
    world_send(module, "once(fail)");
    world_advance_ms(module, 30000);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1 a<export.in#1 a<component.a#2*");
    EXPECT_NUMBER(world_destination(module, "export.in")->depth, 1);

    world_settle(module);
    EXPECT_TEXT(world_take_runs(module), "a<component.a#3* a<component.a#2*");
    EXPECT_NUMBER(world_status(module)->failed, 1);
}

Test(pressure, export_with_no_limit_takes_that_of_its_bottleneck) {
    world *module = world_start(A_THEN_B("style: async, max_depth: 2"));
    Twohop__Wire__Message *job = wire_message("in", "Run", (hop_bytes){0});
    const Twohop__Wire__Receipt *receipt =
        world_send_batch(module, world_enrol(module), 0, 1, MESSAGES(job, job, job, job))->receipt;
    EXPECT_NUMBER(receipt->stored_through, 2);
    EXPECT_CONTAINS(receipt->wait_reason, "max_depth of 2 that it takes from component.b");
}

Test(pressure, message_that_can_never_fit_the_quota_is_refused_at_once) {
    world *module = world_start("store: {quota: 256KiB}\n" LONE_A(""));
    Twohop__Wire__Message *huge =
        wire_message("in", "Run", hop_bytes_of_text(repeated("x", 250000)));
    EXPECT_CONTAINS(
        world_send_batch(module, world_enrol(module), 0, 1, MESSAGES(huge))->receipt->refusal,
        "can never fit");
}
