/* Which calls become messages. */
#include "tests/support/descriptors.h"
#include "tests/support/probe/script.h"
#include "tests/support/world.h"

SUITE(styles);

Test(styles, async_target_is_queued) {
    world *module = world_start(A_THEN_B("style: async"));
    world_send(module, "next()");
    hop_engine_report(module->engine, world_handle(module));
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1");
    EXPECT_NUMBER(world_destination(module, "component.b")->depth, 1);

    world_run(module);
    EXPECT_TEXT(world_take_runs(module), "b<component.b#1");
    EXPECT_NUMBER(world_destination(module, "component.b")->completed, 1);
}

static uint64_t puts_to_settle(world *module, const char *script) {
    world_send(module, script);
    uint64_t earlier_count = module->watch.put_count;
    world_run(module);
    return module->watch.put_count - earlier_count;
}

Test(styles, sync_and_any_targets_are_called_directly) {
    world *module = world_start(A_THEN_B_THEN_C("style: sync", "style: any"));
    uint64_t with_calls = puts_to_settle(module, "next(next())");
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1 b<export.in#1 c<export.in#1");
    EXPECT_NUMBER(with_calls, puts_to_settle(module, ""));
}

Test(styles, wire_gives_an_any_target_its_style) {
    world *module = world_start("components:\n"
                                "  a:\n"
                                "    implementation: relay\n"
                                "    references: {next: {target: b, style: async}}\n"
                                "  b: {implementation: leaf}\n" EXPORT_IN);
    world_send(module, "next()");
    world_run(module);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1 b<component.b#1");
}

Test(styles, code_overrides_the_preferred_style) {
    world *module = world_start(A_THEN_B_THEN_C("style: async", "style: sync"));
    world_send(module, "next_sync(next_async() next()) next()");
    world_run(module);
    const char *runs = world_take_runs(module);
    EXPECT_CONTAINS(runs, "a<export.in#1 b<export.in#1 c<export.in#1 ");
    EXPECT_NUMBER(count_of(runs, "b<component.b#1"), 1);
    EXPECT_NUMBER(count_of(runs, "c<component.c#1"), 1);
}

Test(styles, one_way_reference_may_have_many_targets) {
    world *module = world_start("components:\n"
                                "  a: {implementation: relay, references: {next: [b, c, d]}}\n"
                                "  b: {implementation: leaf, style: async}\n"
                                "  c: {implementation: leaf}\n"
                                "  d: {implementation: leaf}\n" EXPORT_IN);
    world_send(module, "next() once(fail)");
    world_settle(module);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1 c<export.in#1 d<export.in#1 "
                                         "a<component.a#2* c<component.a#2* d<component.a#2* "
                                         "b<component.b#1");
}

Test(styles, child_message_starts_afresh) {
    world *module = world_start(A_THEN_B("style: async"));
    world_send(module, "once(fail) next(fail)");
    world_settle(module);
    EXPECT_CONTAINS(world_take_runs(module), "a<component.a#2* b<component.b#1 b<component.b#2*");
    EXPECT_NUMBER(world_only_event(module)->attempts, 5);

    EXPECT_NUMBER(module->deliveries[1]->id_number, module->deliveries[0]->id_number);
    cr_expect_neq(module->deliveries[2]->id_number, module->deliveries[0]->id_number);
}

Test(styles, delayed_message_waits) {
    world *module = world_start(A_THEN_B(""));
    world_send(module, "later()");
    world_advance_ms(module, 1000);
    EXPECT_NUMBER(world_destination(module, "component.b")->scheduled, 1);

    world_restart(module, NULL);
    world_advance_ms(module, PROBE_DELAY_MS - 1000 - 1);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1");
    world_advance_ms(module, 1);
    EXPECT_TEXT(world_take_runs(module), "b<component.b#1");
}
