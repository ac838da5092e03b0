/* Corners of lines and instances that the simulator and the fuzzers have found. */
#include "runtime/admin/admin.h"
#include "runtime/store/record.h"
#include "tests/support/descriptors.h"
#include "tests/support/world_instances.h"
#include "tests/support/world_sessions.h"

SUITE(lines);

#define FLOW_NAMED_E                                                                               \
    "components: {e: {implementation: flow, references: {self: e}, " FLOW_KEY ",\n"                \
    "                 instance: {starts: [Begin]}}}\n"                                             \
    "exports: {in: {target: e}}\n"
#define RENAMED_FLOW LONE_FLOW("", "renamed_from: e")

Test(lines, a_rename_keeps_a_starting_message_ahead_of_what_it_has_overtaken) {
    world *module = world_start(FLOW_NAMED_E);
    module->has_no_room = true;
    world_step(module, "Go", "x", "note(b)");
    world_step(module, "Begin", "x", "note(a)");

    module->has_no_room = false;
    world_restart(module, RENAMED_FLOW);
    world_settle(module);
    EXPECT_TEXT(world_notes(module, "x"), "ab");
    world_expect_sound_store(module);
}

Test(lines, an_instance_has_its_messages_from_the_first_turn_after_a_rename) {
    world *module = world_start(FLOW_NAMED_E);
    world_step(module, "Begin", "x", "");
    module->has_no_room = true;
    world_step(module, "Go", "x", "say(one)");
    world_step(module, "Go", "x", "say(two)");

    world_restart(module, RENAMED_FLOW);
    EXPECT_TEXT(world_steer(module, "x", STEER(TERMINATE)), "");
    EXPECT_NUMBER(world_destination(module, "component.f")->depth, 0);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_LEFTOVER), 2);
    world_expect_sound_store(module);
}

Test(lines, a_pending_suspend_does_not_keep_an_instance_whose_start_is_skipped) {
    world *module = world_start(LONE_FLOW("", "on_failure: skip"));
    world_post_to(module, "Begin", "x", "reject(no)");
    EXPECT_TEXT(world_steer(module, "x", STEER(SUSPEND)), "");
    EXPECT_TEXT(world_instance(module, "x")->pending, "suspend");
    world_run(module);
    EXPECT_TEXT(world_instance(module, "x")->state, "terminated");
    world_expect_sound_store(module);
}

Test(lines, continuing_passes_a_message_that_has_arrived_in_the_breakpoint) {
    world *module = world_start(LONE_FLOW("", ""));
    world_step(module, "Begin", "x", "note(a)");
    world_break(module, "", "", false);
    world_steer(module, "x", STEER(SUSPEND));
    world_steer(module, "x", STEER(RESUME_IN_BREAKPOINT));
    world_step(module, "Go", "x", "note(b)");

    EXPECT_TEXT(world_steer(module, "x", STEER(CONTINUE)), "");
    world_run(module);
    EXPECT_TEXT(world_notes(module, "x"), "ab");
}

Test(lines, a_skipped_message_meets_the_breakpoint_again_when_it_is_resubmitted) {
    world *module = world_start(LONE_FLOW("", "on_failure: skip"));
    world_step(module, "Begin", "x", "");
    world_break(module, "", "", false);
    world_step(module, "Go", "x", "reject(no)");
    world_steer(module, "x", STEER(CONTINUE));
    world_run(module);

    EXPECT_TEXT(world_resubmit(module, world_only_event(module)->id), "");
    world_run(module);
    EXPECT_TEXT(world_instance(module, "x")->state, "in_breakpoint");
}

static void damage_the_only_line(world *module) {
    hop_transaction *transaction = hop_store_begin(module->watch.memory, test_arena());
    hop_store_key key = HOP_KEY(HOP_KEY_LINE, 0, 0, 0);
    cr_assert(hop_record_seek_key(transaction, &key, 0));
    hop_transaction_put(transaction, hop_key_bytes(&key), hop_bytes_of_text("not a record at all"));
    cr_assert(hop_transaction_commit(transaction, &(hop_error){0}));
}

Test(lines, an_instance_whose_record_is_damaged_is_listed_under_the_key_of_its_messages) {
    world *module = world_start(LONE_FLOW("", ""));
    world_step(module, "Begin", "x", "");
    world_steer(module, "x", STEER(SUSPEND));
    world_step(module, "Go", "x", "");
    damage_the_only_line(module);

    world_restart(module, NULL);
    EXPECT_TEXT(world_instances(module, NULL), "x:suspended_not_resumable");
    EXPECT_TEXT(world_steer(module, "x", STEER(TERMINATE)), "");
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_LEFTOVER), 1);
}

static void delete_first_message(hop_task *task, hop_turn *turn) {
    (void)task;
    Twohop__Admin__Selection selection = TWOHOP__ADMIN__SELECTION__INIT;
    selection.destination = "component.a";
    selection.limit = 1;
    Twohop__Admin__MessageOrder order = TWOHOP__ADMIN__MESSAGE_ORDER__INIT;
    order.action = TWOHOP__ADMIN__MESSAGE_ORDER__ACTION__DELETE;
    order.selection = &selection;
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_ACT_ON_MESSAGES;
    request.act_on_messages = &order;
    hop_admin_serve(turn, hop_arena_pack(test_arena(), &request.base));
}

static void expect_commit(hop_task *task, const hop_error *failure) {
    (void)task;
    cr_expect_null(failure);
}

/* The listeners take turns to go first, so each round tries another start. */
Test(lines, a_new_subscription_makes_no_listener_miss_its_turn) {
    for (size_t round = 0; round < 6; round++) {
        world *module = world_start(
            "topics: {news: {service: probe.Step}}\n" LONE_A("exception_destination: none"));
        session *client = session_open(module);
        world_send(module, "fail(not yet)");
        world_send(module, "say(next)");
        world_run(module);
        for (size_t count = 0; count < round; count++)
            world_turn(module);

        hop_task deletion = {.apply = delete_first_message, .finish = expect_commit};
        hop_engine_submit(module->engine, &deletion);
        EXPECT_TEXT(session_subscribe(client, "topic.news", "", ""), "");
        EXPECT_NUMBER(module->delivery_count - module->next_delivery, 1);
    }
}
