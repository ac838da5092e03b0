/* A store that takes nothing, or not everything. */
#include "tests/support/descriptors.h"
#include "tests/support/linked_probe.h"
#include "tests/support/world.h"

SUITE(failed_commit);

#define LARGEST_COMMIT 3000

static bool refuse_always(void *self, size_t size) {
    (void)self;
    (void)size;
    return true;
}

static bool refuse_if_large(void *self, size_t size) {
    (void)self;
    return size > LARGEST_COMMIT;
}

Test(failed_commit, failed_commit_is_never_confirmed) {
    world *module = world_start(A_THEN_B("style: async"));
    char *producer = world_enrol(module);
    world_send(module, "next()");

    module->watch.refuses = refuse_always;
    Twohop__Wire__Message *second = wire_message("in", "Run", probe_job("", "", test_arena()));
    EXPECT_NUMBER(world_send_batch(module, producer, 0, 1, MESSAGES(second))->kind_case,
                  TWOHOP__WIRE__REPLY__KIND_PROBLEM);
    world_advance_ms(module, 60000);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1");
    EXPECT_CONTAINS(world_destination(module, "export.in")->error, "the test refuses");
    EXPECT_NUMBER(count_of(world_log(module), "the test refuses"), 1);

    module->watch.refuses = NULL;
    world_settle(module);
    EXPECT_TEXT(world_take_runs(module), "b<component.b#1");
    EXPECT_CONTAINS(world_log(module), "the store works again");
}

Test(failed_commit, turn_that_does_not_fit_is_split) {
    world *module = world_start(A_THEN_B("style: async"));
    for (size_t count = 0; count < 20; count++)
        world_send(module, text_of("next(say(%s))", repeated("x", 500)));
    module->watch.refuses = refuse_if_large;
    world_run(module);
    EXPECT_NUMBER(world_destination(module, "component.b")->completed, 20);
    EXPECT_NUMBER(module->delivery_count, 40);
}

Test(failed_commit, outcome_that_does_not_fit_waits_uncharged) {
    world *module = world_start(A_THEN_B("style: async"));
    world_send(module, text_of("next(say(%s))", repeated("x", LARGEST_COMMIT)));
    world_send(module, "next()");
    module->watch.refuses = refuse_if_large;
    world_settle(module);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1 a<export.in#1 b<component.b#1");

    module->watch.refuses = NULL;
    world_settle(module);
    EXPECT_TEXT(world_take_runs(module), "b<component.b#1");
    EXPECT_LACKS(world_log(module), "attempt");
}
