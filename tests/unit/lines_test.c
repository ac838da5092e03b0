/* Corners of lines and instances: renames, damage, and what else feeds or stops them. */
#include "probe.pb-c.h"
#include "runtime/admin/admin.h"
#include "runtime/base/bounds.h"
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

Test(lines, a_failed_timer_never_reaches_a_later_instance) {
    world *module = world_start(LONE_FLOW("", "on_failure: skip"));
    world_step(module, "Begin", "x", "alarm(once(reject(no)) note(stale))");
    world_settle(module);
    world_step(module, "Go", "x", "complete");
    world_step(module, "Begin", "x", "note(fresh)");

    for (int round = 0; round < 2; round++) {
        EXPECT_TEXT(world_resubmit(module, world_only_event(module)->id), "");
        world_run(module);
        EXPECT_TEXT(world_notes(module, "x"), "fresh");
    }
    EXPECT_NUMBER(world_only_event(module)->reason, TWOHOP__REASON__UNROUTED);
}

Test(lines, waits_stand_behind_each_other_up_to_their_limit) {
    world *module = world_start(LONE_FLOW("", ""));
    world_post_many(module, "Begin", NULL, "", HOP_MAX_WAIT_LEVEL + 1);
    world_run(module);
    world_post_to(module, "Go", "0", "peek(1)");
    world_turn(module);
    module->has_no_room = true; /* So each of the others runs only once it is awaited. */
    for (int key = 1; key <= HOP_MAX_WAIT_LEVEL; key++)
        world_post_to(module, "Go", text_of("%d", key), text_of("try(peek(%d))", key + 1));
    world_run(module);
    EXPECT_NUMBER(count_of(world_log(module), "peeked"), HOP_MAX_WAIT_LEVEL);
    EXPECT_CONTAINS(world_log(module), "caught a chain of waits is past the limit of 255");
}

static void damage_first(world *module, hop_store_key key) {
    hop_transaction *transaction = hop_store_begin(module->watch.memory, test_arena());
    cr_assert(hop_record_seek_key(transaction, &key, 0));
    hop_transaction_put(transaction, hop_key_bytes(&key), hop_bytes_of_text("not a record at all"));
    cr_assert(hop_transaction_commit(transaction, &(hop_error){0}));
}

Test(lines, an_instance_whose_record_is_damaged_is_listed_under_the_key_of_its_messages) {
    world *module = world_start(LONE_FLOW("", ""));
    world_step(module, "Begin", "x", "");
    world_steer(module, "x", STEER(SUSPEND));
    world_step(module, "Go", "x", "");
    damage_first(module, HOP_KEY(HOP_KEY_LINE, 0, 0, 0));

    world_restart(module, NULL);
    EXPECT_TEXT(world_instances(module, NULL), "x:suspended_not_resumable");
    EXPECT_TEXT(world_steer(module, "x", STEER(TERMINATE)), "");
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_LEFTOVER), 1);
}

Test(lines, verify_finds_a_held_key_that_nothing_could_free) {
    world *module = world_start(LONE_FLOW("", ""));
    world_step(module, "Begin", "x", "reject(no)");
    world_expect_sound_store(module);

    hop_transaction *transaction = hop_store_begin(module->watch.memory, test_arena());
    hop_store_key holder = HOP_KEY(HOP_KEY_HOLDER, 0);
    cr_assert(hop_record_seek_key(transaction, &holder, 0));
    hop_record_remove(transaction, holder);
    cr_assert(hop_transaction_commit(transaction, &(hop_error){0}));
    EXPECT_CONTAINS(world_store_problems(module), "cannot free it");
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

static const char *said_after_damage(hop_store_key key) {
    world *module = world_start(LONE_A("key: label"));
    world_send_labelled(module, "x", "reject(no)");
    world_step(module, "Run", "x", "say(2)");
    damage_first(module, key);
    EXPECT_TEXT(world_discard(module, world_events(module)->events[0]->id), "");
    world_run(module);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_HOLDER), 0);
    return world_said(module);
}

Test(lines, discarding_frees_a_key_although_its_event_or_its_line_is_damaged) {
    EXPECT_TEXT(said_after_damage(HOP_KEY(HOP_KEY_EVENT, 0)), "2");
    EXPECT_TEXT(said_after_damage(HOP_KEY(HOP_KEY_LINE, 0, 0, 0)), "2");
}

Test(lines, a_newcomer_to_a_damaged_line_passes_nobody) {
    world *module = world_start(LONE_A("key: label"));
    world_send_labelled(module, "x", "reject(no)");
    world_step(module, "Run", "x", "say(2)");
    damage_first(module, HOP_KEY(HOP_KEY_LINE, 0, 0, 0));
    world_step(module, "Run", "x", "say(3)");
    EXPECT_TEXT(world_said(module), "2 3");
}

Test(lines, a_damaged_front_becomes_the_event_that_holds_its_key) {
    world *module = world_start(LONE_A("key: label"));
    world_pause(module, "component.a");
    world_send_labelled(module, "x", "say(1)");
    world_send_labelled(module, "x", "say(2)");
    damage_first(module, HOP_KEY(HOP_KEY_QUEUED, 0, 0));
    world_resume(module, "component.a");
    world_run(module);
    EXPECT_TEXT(world_said(module), "");
    EXPECT_TEXT(world_discard(module, world_events(module)->events[0]->id), "");
    world_run(module);
    EXPECT_TEXT(world_said(module), "2");
}

#define FLOW_WITH(keys, exports)                                                                   \
    "components: {f: {implementation: flow, references: {self: f}, " FLOW_KEY ",\n"                \
    "                 instance: {starts: [Begin]}, " keys "}}\n"                                   \
    "exports: {" exports "}\n"

Test(lines, an_export_that_is_stuck_holds_up_no_timer) {
    world *module = world_start(FLOW_WITH("", "in: {target: f, exception_destination: none}"));
    world_step(module, "Begin", "x", "alarm(say(first) alarm(say(second)))");
    world_advance_ms(module, 5000);
    EXPECT_TEXT(world_said(module), "first");
    world_send_message(module, wire_message("in", "Go", hop_bytes_of_text("\xFF")));
    world_step(module, "Go", "x", "say(stuck)");
    world_advance_ms(module, 5000);
    EXPECT_TEXT(world_said(module), "first second");
}

Test(lines, timers_do_not_shut_out_what_cancels_them) {
    world *module = world_start(FLOW_WITH("max_depth: 2", "in: {target: f}"));
    world_step(module, "Begin", "x", "alarm(say(x))");
    world_step(module, "Begin", "y", "alarm(say(y))");
    world_step(module, "Go", "x", "cancel say(decided)");
    world_settle(module);
    EXPECT_TEXT(world_said(module), "decided y");
}

Test(lines, a_timer_waits_for_a_document_that_came_in_time) {
    world *module =
        world_start(FLOW_WITH("", "in: {target: f}, files: {target: f, pipeline: [jsonl]}"));
    world_step(module, "Begin", "x", "alarm(t)");
    module->has_no_room = true;
    world_send_message(module, wire_message("files", "Go", hop_bytes_of_text("{}")));
    world_advance_ms(module, 6000);
    EXPECT_TEXT(world_messages(module, "component.f"), "t:scheduled");
    world_pause(module, "pipeline.files");
    world_run(module);
    EXPECT_TEXT(world_messages(module, "component.f"), "t:ready");
}

Test(lines, a_terminated_instance_keeps_all_in_order_even_during_a_pause) {
    world *module = world_start(LONE_FLOW("", ""));
    world_step(module, "Begin", "x", "");
    world_post_to(module, "Go", "x", "reject(1)");
    world_step(module, "Go", "x", "2");
    EXPECT_TEXT(world_steer(module, "x", STEER(RESUME_IN_BREAKPOINT)), "");
    EXPECT_TEXT(world_steer(module, "x", STEER(TERMINATE)), "");
    EXPECT_TEXT(world_messages_of(module, world_instance(module, "x")),
                "reject(1):suspended_not_resumable 2:suspended_not_resumable");

    world_step(module, "Begin", "y", "");
    world_pause(module, "component.f");
    world_post_many(module, "Go", "y", "", 4000);
    EXPECT_TEXT(world_steer(module, "y", STEER(TERMINATE)), "");
    world_run(module);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_LEFTOVER), 4002);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_CLEARING), 0);
    world_expect_sound_store(module);
}

Test(lines, an_instance_does_not_outlast_the_removal_of_its_starting_message) {
    world *module = world_start(LONE_FLOW("", ""));
    module->has_no_room = true;
    world_step(module, "Begin", "x", "");
    world_restart(module, LONE_A(""));
    EXPECT_TEXT(world_instance(module, "x")->state, "terminated");
}

Test(lines, resuming_past_a_failed_request_says_what_to_do) {
    world *module = world_start(LONE_FLOW("", ""));
    world_step(module, "Begin", "y", "");
    Probe__Note note = PROBE__NOTE__INIT;
    note.text = "reject(no)";
    Probe__Job job = PROBE__JOB__INIT;
    job.label = "x";
    job.script = "try(peek(y))";
    job.note = &note;
    world_send_message(module,
                       wire_message("in", "Begin", hop_arena_pack(test_arena(), &job.base)));
    world_run(module);
    EXPECT_CONTAINS(world_steer(module, "y", STEER(RESUME)),
                    text_of("twohop failed discard %s", world_only_event(module)->id));
}
