/* The first hop, in the requests of wire.proto. */
#include "runtime/destinations/producers.h"
#include "tests/support/descriptors.h"
#include "tests/support/linked_probe.h"
#include "tests/support/world.h"

SUITE(producers);

static Twohop__Wire__Message *saying(const char *text) {
    return wire_message("in", "Run", probe_job("", text_of("say(%s)", text), test_arena()));
}

static Twohop__Wire__Message *misaddressed(void) {
    return wire_message("out", "Run", (hop_bytes){0});
}

static bool refuse_always(void *self, size_t size) {
    (void)self;
    (void)size;
    return true;
}

Test(producers, send_returns_only_once_stored) {
    world *module = world_start(LONE_A(""));
    char *producer = world_enrol(module);
    module->watch.refuses = refuse_always;
    const Twohop__Wire__Reply *reply =
        world_send_batch(module, producer, 0, 1, MESSAGES(saying("a")));
    EXPECT_NUMBER(reply->kind_case, TWOHOP__WIRE__REPLY__KIND_PROBLEM);
    EXPECT_NUMBER(module->delivery_count, 0);

    module->watch.refuses = NULL;
    world_advance_ms(module, 1000);
    reply = world_send_batch(module, producer, 0, 1, MESSAGES(saying("a")));
    EXPECT_NUMBER(reply->receipt->stored_through, 1);
    world_restart(module, NULL);
    world_run(module);
    EXPECT_NUMBER(count_of(world_log(module), "said a"), 1);
}

Test(producers, overlapping_batch_stores_only_what_is_new) {
    world *module = world_start(LONE_A(""));
    char *producer = world_enrol(module);
    world_send_batch(module, producer, 0, 1, MESSAGES(saying("one"), saying("two")));
    world_restart(module, NULL);
    const Twohop__Wire__Reply *reply =
        world_send_batch(module, producer, 0, 2, MESSAGES(saying("two"), saying("three")));
    EXPECT_NUMBER(reply->receipt->stored_through, 3);
    world_run(module);
    EXPECT_NUMBER(count_of(world_log(module), "said"), 3);
}

Test(producers, batch_behind_a_lost_one_stores_nothing) {
    world *module = world_start(LONE_A(""));
    const Twohop__Wire__Reply *reply =
        world_send_batch(module, world_enrol(module), 0, 2, MESSAGES(saying("two")));
    cr_expect(reply->receipt->has_gap);
    EXPECT_NUMBER(world_destination(module, "export.in")->depth, 0);
}

Test(producers, refusal_closes_the_window) {
    world *module = world_start(LONE_A(""));
    char *producer = world_enrol(module);
    world_send_batch(module, producer, 0, 1, MESSAGES(saying("one"), misaddressed(), saying("x")));

    const Twohop__Wire__Receipt *receipt =
        world_send_batch(module, producer, 0, 2, MESSAGES(saying("x"), saying("x")))->receipt;
    EXPECT_NUMBER(receipt->stored_through, 1);
    EXPECT_CONTAINS(receipt->refusal, "no export \"out\"");

    /* The first is a duplicate, and so is not looked at. */
    receipt = world_send_batch(module, producer, receipt->round, 1,
                               MESSAGES(misaddressed(), saying("two")))
                  ->receipt;
    EXPECT_NUMBER(receipt->stored_through, 2);
    EXPECT_TEXT(receipt->refusal, "");
    world_run(module);
    EXPECT_NUMBER(count_of(world_log(module), "said"), 2);
    EXPECT_LACKS(world_log(module), "said x");
}

Test(producers, forgotten_producer_is_told) {
    world *module = world_start(LONE_A(""));
    char *idle = world_enrol(module);
    char *active = world_enrol(module);
    world_send_batch(module, idle, 0, 1, MESSAGES(saying("one")));
    world_advance_ms(module, HOP_PRODUCER_LIFETIME_MS / 2);
    world_send_batch(module, active, 0, 1, MESSAGES(saying("")));
    world_advance_ms(module, HOP_PRODUCER_LIFETIME_MS * 3 / 4);

    const Twohop__Wire__Reply *reply =
        world_send_batch(module, idle, 0, 1, MESSAGES(saying("one")));
    cr_assert_eq(reply->kind_case, TWOHOP__WIRE__REPLY__KIND_PROBLEM);
    EXPECT_NUMBER(reply->problem->code, TWOHOP__WIRE__PROBLEM__CODE__FORGOTTEN);
    EXPECT_CONTAINS(reply->problem->text, "outcome unknown");
    reply = world_send_batch(module, active, 0, 2, MESSAGES(saying("")));
    EXPECT_NUMBER(reply->kind_case, TWOHOP__WIRE__REPLY__KIND_RECEIPT);
}

Test(producers, unknown_export_is_refused) {
    world *module = world_start("components: {a: {implementation: leaf}}\n"
                                "exports: {in: {target: a}, side: {target: a}}\n");
    const Twohop__Wire__Receipt *receipt =
        world_send_batch(module, world_enrol(module), 0, 1, MESSAGES(misaddressed()))->receipt;
    EXPECT_NUMBER(receipt->stored_through, 0);
    EXPECT_CONTAINS(receipt->refusal, "Its exports are: in, side");
    world_settle(module);
    EXPECT_NUMBER(module->delivery_count, 0);
    EXPECT_NUMBER(world_status(module)->failed, 0);
}
