/* The states of a failed event, redirecting and repairing it, and the audit log of all that. */
#include "runtime/admin/admin.h"
#include "tests/support/descriptors.h"
#include "tests/support/linked_probe.h"
#include "tests/support/world.h"

SUITE(remedies);

#define DAY_MS (UINT64_C(24) * 3600 * 1000)

static const char *fail_with(world *module, const char *operation, hop_bytes payload) {
    world_send_message(module, wire_message("in", operation, payload));
    world_settle(module);
    world_take_runs(module);
    return world_only_event(module)->id;
}

static const char *fail_for_good(world *module, const char *label, const char *script) {
    return fail_with(module, "Run", probe_job(label, script, test_arena()));
}

static size_t count_in_state(world *module, Twohop__Remedy__State state) {
    Twohop__Remedy__Search *search = search_of("");
    search->state = state;
    return world_search(module, search)->n_events;
}

Test(remedies, resolved_only_after_success) {
    world *module = world_start("retention: {closed_events: 2d}\n" LONE_A(""));
    const char *id = fail_for_good(module, repeated("x", 5000), "reject");
    world_resubmit(module, id);
    EXPECT_TEXT(world_event(module, id)->state, "resubmitted");
    world_run(module);
    EXPECT_TEXT(world_event(module, id)->state, "open");

    world_act(module, id, setting(ORDER(RESUBMIT), "script", ""), 0);
    EXPECT_TEXT(world_event(module, id)->state, "resubmitted");
    world_run(module);
    EXPECT_TEXT(world_event(module, id)->state, "resolved");
    EXPECT_CONTAINS(world_event(module, id)->payload->json, "xxxx");

    world_discard(module, fail_for_good(module, "", "reject"));
    const char *open = fail_for_good(module, "", "reject");
    world_advance_ms(module, DAY_MS);
    EXPECT_NUMBER(count_in_state(module, TWOHOP__REMEDY__STATE__RESOLVED), 1);
    EXPECT_NUMBER(count_in_state(module, TWOHOP__REMEDY__STATE__DISCARDED), 1);

    world_restart(module, NULL);
    world_advance_ms(module, DAY_MS);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_CLOSED), 0);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_ORIGINAL), 0);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_PAYLOAD), 0);
    world_advance_ms(module, 400 * DAY_MS);
    EXPECT_TEXT(world_only_event(module)->id, open);
    EXPECT_TEXT(world_audit(module, ""), "");
}

Test(remedies, closed_events_give_way_to_messages_in_a_full_store) {
    world *module = world_start("store: {quota: 1MiB}\nmax_message_size: 200KiB\n" LONE_A(""));
    const char *label = repeated("x", 100000);
    for (size_t count = 0; count < 5; count++)
        world_discard(module, fail_for_good(module, label, "reject"));
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_CLOSED), 5);

    world_pause(module, "export.in");
    for (size_t count = 0; count < 7; count++) {
        world_send_labelled(module, label, "");
        world_advance_ms(module, 1000);
    }
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_CLOSED), 0);
}

static const char *redirect(world *module, const char *id, const char *destination,
                            const char *operation) {
    Twohop__Remedy__Order *order = ORDER(RESUBMIT);
    order->destination = (char *)destination;
    order->operation = (char *)operation;
    return world_act(module, id, order, 0);
}

Test(remedies, resubmit_can_redirect_and_retype) {
    world *module = world_start(A_AND_VAULT(""));
    const char *id = fail_for_good(module, "moved", "once(reject)");
    EXPECT_CONTAINS(redirect(module, id, "component.w", ""), "Did you mean \"component.");
    EXPECT_CONTAINS(redirect(module, id, "component.v", ""), "has no operation \"Run\"");
    EXPECT_CONTAINS(redirect(module, id, "component.v", "Tally"), "is no probe.Count");
    EXPECT_TEXT(world_only_event(module)->destination, "export.in");

    EXPECT_TEXT(redirect(module, id, "component.v", "Keep"), "");
    world_run(module);
    EXPECT_CONTAINS(world_log(module), text_of("%s handler: ran moved component.v#1*", id));
    const Twohop__Admin__Event *event = world_event(module, id);
    EXPECT_TEXT(event->state, "resolved");
    EXPECT_TEXT(event->types[0]->name, "probe.Secret");
    EXPECT_CONTAINS(event->original_payload->json,
                    "\"script\":\"once(reject)\",\"label\":\"moved\"");
}

Test(remedies, event_of_a_removed_destination_can_go_to_another) {
    world *module = world_start(A_THEN_B("style: async"));
    const char *id = fail_for_good(module, "", "next(once(reject))");
    world_restart(module, LONE_A(""));
    EXPECT_CONTAINS(world_resubmit(module, id), "Resubmit it with --to");
    EXPECT_TEXT(redirect(module, id, "a", ""), "");
    world_run(module);
    EXPECT_TEXT(world_take_runs(module), "a<component.a#1*");
}

Test(remedies, message_for_no_operation_can_be_given_one) {
    world *module = world_start(LONE_A(""));
    const char *id = fail_with(module, "Rnu", probe_job("", "say(found)", test_arena()));
    EXPECT_TEXT(redirect(module, id, "", "Run"), "");
    world_run(module);
    EXPECT_CONTAINS(world_log(module), "said found");
}

Test(remedies, request_cannot_be_retyped) {
    world *module = world_start(A_ASKS_Q("q", "style: async"));
    const char *id = fail_for_good(module, "", "call_back(reject)");
    EXPECT_CONTAINS(redirect(module, id, "", "AskPlainly"), "it is a request");
    EXPECT_CONTAINS(redirect(module, id, "component.a", "Run"), "it is a request");
}

Test(remedies, undecodable_payload_can_be_repaired) {
    world *module = world_start(LONE_A(""));
    const char *id = fail_with(module, "Run", hop_bytes_of_text("\x0a\x7fshort"));
    const Twohop__Admin__Payload *payload = world_event(module, id)->payload;
    cr_assert_eq(payload->form_case, TWOHOP__ADMIN__PAYLOAD__FORM_RAW);
    EXPECT_NUMBER(payload->raw.len, 7);
    EXPECT_CONTAINS(world_set_field(module, id, "count", "1"), "replace it whole");

    EXPECT_TEXT(world_set_payload(module, id, "{\"script\": \"say(mended)\"}"), "");
    EXPECT_NUMBER(world_event(module, id)->original_payload->raw.len, 7);
    world_resubmit(module, id);
    world_run(module);
    EXPECT_CONTAINS(world_log(module), "said mended");
    EXPECT_CONTAINS(world_audit(module, id), "(payload):7 bytes>{\"script\":\"say(mended)\"");
}

Test(remedies, stale_edit_is_refused) {
    world *module = world_start(LONE_A(""));
    const char *id = fail_for_good(module, "", "reject");
    uint64_t revision = world_event(module, id)->revision;
    EXPECT_TEXT(world_act(module, id, setting(ORDER(EDIT), "count", "1"), revision), "");
    EXPECT_CONTAINS(world_act(module, id, setting(ORDER(EDIT), "count", "2"), revision),
                    "has been changed by tester since you read it");
    EXPECT_CONTAINS(world_event(module, id)->payload->json, "\"count\":1");

    revision = world_event(module, id)->revision;
    world_resubmit(module, id);
    world_run(module);
    EXPECT_CONTAINS(world_act(module, id, ORDER(DISCARD), revision), "has been changed");
}

Test(remedies, every_operator_action_is_audited) {
    world *module = world_start(LONE_A(""));
    const char *id = fail_for_good(module, "", "reject");
    world_set_field(module, id, "count", "many");
    world_set_payload(module, id,
                      "{\"script\": \"reject\", \"notes\": [{}], \"tags\": {\"a\": \"b\"}}");
    world_resubmit(module, id);
    world_run(module);
    world_pause(module, "a");
    world_resume(module, "a");
    uint64_t batch =
        world_start_batch(module, setting(ORDER(EDIT), "count", "7"), search_of("count = 0"), 0);
    world_run(module);
    world_run_many(module, 1, "reject");
    world_cancel_batch(module, world_start_batch(module, ORDER(RESUBMIT), search_of(""), 1000));
    world_run(module);
    world_discard(module, id);

    world_restart(module, NULL);
    EXPECT_TEXT(world_audit(module, ""),
                text_of("tester edit %s notes[0]:>{\"text\":\"\"} tags[a]:>\"b\"\n"
                        "tester resubmit %s\n"
                        "tester pause component.a\n"
                        "tester resume component.a\n"
                        "tester edit edit all where count = 0, setting count\n"
                        "tester resubmit resubmit all, at 1/s\n"
                        "tester cancel after 1 of 2\n"
                        "tester discard %s\n",
                        id, id, id));
    EXPECT_CONTAINS(world_audit(module, text_of("%d", (int)batch)),
                    text_of("tester edit %s count:0>7\n", id));

    world_advance_ms(module, 8 * DAY_MS);
    EXPECT_TEXT(world_audit(module, text_of("%d", (int)batch)),
                "tester edit edit all where count = 0, setting count\n");
}

static bool always(void *self, size_t size) {
    (void)self;
    return size > 0;
}

Test(remedies, action_that_does_not_commit_leaves_no_entry_and_no_switch) {
    world *module = world_start(LONE_A(""));
    Twohop__Monitoring__Watch watch = TWOHOP__MONITORING__WATCH__INIT;
    watch.component = "a";
    watch.entry = TWOHOP__MONITORING__WATCH__LEVEL__FULL;
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_WATCH;
    request.watch = &watch;
    module->watch.refuses = always;
    cr_expect_not(hop_admin_call(module->engine, hop_arena_pack(test_arena(), &request.base),
                                 test_arena(), &(hop_bytes){0}, &(hop_error){0}));
    module->watch.refuses = NULL;
    world_advance_ms(module, 1000);
    world_run_many(module, 1, "");
    EXPECT_TEXT(world_audit(module, ""), "");
    EXPECT_NUMBER(world_observations(module, "")->n_observations, 0);
}

Test(remedies, large_payload_differs_only_by_its_size) {
    world *module = world_start(LONE_A(""));
    const char *id = fail_for_good(module, repeated("x", 300000), "reject");
    world_set_field(module, id, "label", "");
    EXPECT_CONTAINS(world_audit(module, id), "(payload):300012 bytes>8 bytes");
}
