/* Pausing and resuming destinations. */
#include "tests/support/descriptors.h"
#include "tests/support/world.h"

SUITE(pausing);

Test(pausing, paused_destination_stays_paused) {
    world *module = world_start(A_THEN_B("style: async"));
    world_pause(module, "component.b");
    world_send(module, "next()");
    world_run(module);
    world_restart(module, NULL);
    world_send(module, "later()");
    world_settle(module);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1 a<export.in#1");
    EXPECT_TEXT(world_destination(module, "component.b")->state, "paused");
    EXPECT_NUMBER(world_destination(module, "component.b")->depth, 2);

    world_resume(module, "b");
    world_run(module);
    EXPECT_TEXT(world_take_runs(module), "b<component.b#1 b<component.b#1");
}

Test(pausing, export_does_not_bypass_a_paused_target) {
    world *module = world_start(LONE_A(""));
    world_pause(module, "component.a");
    world_send(module, "");
    world_settle(module);
    EXPECT_TEXT(world_take_runs(module), "");
    world_resume(module, "component.a");
    world_run(module);
    EXPECT_TEXT(world_take_runs(module), "a<component.a#1");
}

Test(pausing, pause_takes_back_what_has_not_begun) {
    world *module = world_start(LONE_A(""));
    world_send(module, "");
    world_pause(module, "export.in");
    world_settle(module);
    EXPECT_TEXT(world_take_runs(module), "");
    EXPECT_NUMBER(world_destination(module, "export.in")->depth, 1);
    world_resume(module, "export.in");
    world_run(module);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1");
}

Test(pausing, pause_follows_a_renaming) {
    world *module = world_start(LONE_A(""));
    world_pause(module, "component.a");
    world_restart(module, "components: {z: {implementation: leaf, renamed_from: [a]}}");
    EXPECT_TEXT(world_destination(module, "component.z")->state, "paused");
}

Test(pausing, waiting_for_a_paused_target_costs_no_attempt) {
    world *module = world_start(A_ASKS_Q("{target: q, timeout: 1s}", "style: async"));
    world_pause(module, "component.q");
    world_send(module, "ask()");
    world_advance_ms(module, 600000);
    EXPECT_CONTAINS(world_log(module), "\"q\" is paused");
    EXPECT_NUMBER(world_status(module)->failed, 0);
    world_resume(module, "component.q");
    world_settle(module);
    EXPECT_CONTAINS(world_log(module), "answer forty-two");
}

Test(pausing, call_of_a_paused_target_is_turned_away) {
    world *module = world_start("components: {q: {implementation: answerer}}\n"
                                "exports: {ask: {target: q}}\n");
    world_pause(module, "component.q");
    const world_reply *reply = world_call(module, "", "");
    world_run(module);
    EXPECT_NUMBER(reply->answer->kind, HOP_ANSWER(UNAVAILABLE));
    EXPECT_TEXT(reply->answer->error, "component.q is paused");
}
