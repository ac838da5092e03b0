/* The way of a message from an export to its target. */
#include "tests/support/descriptors.h"
#include "tests/support/linked_probe.h"
#include "tests/support/world.h"

SUITE(two_hops);

#define WITH_RETRIES(export_retry, target_retry)                                                   \
    "components: {a: {implementation: leaf, retry: {" target_retry "}}}\n"                         \
    "exports: {in: {target: a, retry: {" export_retry "}}}\n"

Test(two_hops, first_delivery_bypasses_the_internal_queue) {
    world *module = world_start(LONE_A("style: sync"));
    world_send(module, "");
    EXPECT_NUMBER(world_destination(module, "export.in")->in_flight, 1);
    EXPECT_NUMBER(world_destination(module, "component.a")->depth, 0);

    world_run(module);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1");
    EXPECT_NUMBER(world_destination(module, "export.in")->completed, 1);
}

Test(two_hops, redelivery_is_rerouted_to_the_internal_queue) {
    world *module = world_start(LONE_A(""));
    world_send(module, "once(fail)");
    world_run(module);
    EXPECT_NUMBER(world_destination(module, "export.in")->retrying, 1);
    EXPECT_NUMBER(world_destination(module, "component.a")->depth, 0);

    uint64_t earlier_count = module->watch.commit_count;
    fake_clock_advance(&module->clock, 1000);
    world_turn(module);
    EXPECT_NUMBER(module->watch.commit_count - earlier_count, 1);
    world_restart(module, NULL);
    EXPECT_NUMBER(world_destination(module, "export.in")->depth, 0);
    EXPECT_NUMBER(world_destination(module, "component.a")->depth, 1);

    world_run(module);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1 a<component.a#2*");
    const hop_delivery *last = module->deliveries[module->delivery_count - 1];
    EXPECT_NUMBER(last->id_run, module->deliveries[0]->id_run);
    EXPECT_NUMBER(last->id_number, module->deliveries[0]->id_number);
    EXPECT_CONTAINS(world_log(module), "reroute: rerouted to component.a");
}

Test(two_hops, always_failing_handler_runs_six_times) {
    world *module = world_start(LONE_A(""));
    world_send(module, "fail");
    world_settle(module);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1 a<component.a#2* a<component.a#3* "
                                         "a<component.a#4* a<component.a#5* a<component.a#6*");
    EXPECT_NUMBER(world_only_event(module)->attempts, 6);
    EXPECT_NUMBER(count_of(world_log(module), " failure: "), 6);
    EXPECT_NUMBER(count_of(world_log(module), " failed_event: "), 1);
}

Test(two_hops, async_target_of_an_export_is_never_bypassed) {
    world *module = world_start(LONE_A("style: async"));
    world_send(module, "fail");
    world_settle(module);
    EXPECT_TEXT(world_take_runs(module), "a<component.a#1 a<component.a#2* a<component.a#3* "
                                         "a<component.a#4* a<component.a#5*");
    EXPECT_NUMBER(world_only_event(module)->attempts, 5);
}

Test(two_hops, each_hop_counts_for_itself) {
    world *module = world_start(WITH_RETRIES("max_failed_deliveries: 2, delay: 10s",
                                             "max_failed_deliveries: 3, delay: 100ms"));
    world_send(module, "fail");
    world_advance_ms(module, 7999);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1");

    world_advance_ms(module, 2001 + 100 + 200);
    EXPECT_TEXT(world_take_runs(module), "a<component.a#2* a<component.a#3* a<component.a#4*");
    EXPECT_TEXT(world_only_event(module)->destination, "component.a");
}

static void expect_one_run_only(const char *descriptor) {
    world *module = world_start(descriptor);
    world_send(module, "fail");
    world_run(module);
    EXPECT_TEXT(world_only_event(module)->destination, "export.in");
    world_settle(module);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1");
}

Test(two_hops, limit_of_one_on_either_hop_ends_a_failed_bypass) {
    expect_one_run_only(WITH_RETRIES("max_failed_deliveries: 1", ""));
    expect_one_run_only(WITH_RETRIES("", "max_failed_deliveries: 1"));
}

static void expect_to_stay(const char *operation, const char *bytes, Twohop__Reason reason) {
    world *module = world_start(LONE_A("style: async"));
    world_send_message(module, wire_message("in", operation, hop_bytes_of_text(bytes)));
    world_settle(module);
    EXPECT_NUMBER(module->delivery_count, 0);

    const Twohop__Admin__Event *event = world_only_event(module);
    EXPECT_NUMBER(event->reason, reason);
    EXPECT_TEXT(event->destination, "export.in");
    EXPECT_NUMBER(event->attempts, 5);
    cr_assert_eq(event->payload->form_case, TWOHOP__ADMIN__PAYLOAD__FORM_RAW);
    EXPECT_TEXT(hop_arena_text(test_arena(), hop_bytes_of_field(event->payload->raw)), bytes);
}

Test(two_hops, undecodable_message_stays_on_the_export) {
    expect_to_stay("Run", "\xff\xff not protobuf", TWOHOP__REASON__DECODE);
    expect_to_stay("Run", "\x0a\x02\xc3\x28", TWOHOP__REASON__DECODE); /* Not UTF-8. */
    expect_to_stay("Walk", "\x0a\x01z", TWOHOP__REASON__SELECTOR);
}

Test(two_hops, rejection_skips_the_retries) {
    world *module = world_start(LONE_A(""));
    world_send(module, "reject(beyond cure)");
    world_run(module);

    const Twohop__Admin__Event *event = world_only_event(module);
    EXPECT_NUMBER(event->reason, TWOHOP__REASON__REJECTED);
    EXPECT_TEXT(event->error, "beyond cure");
    EXPECT_NUMBER(event->attempts, 1);
}

Test(two_hops, stale_outcome_is_ignored) {
    world *module = world_start(A_THEN_B("style: async"));
    world_send(module, "next()");
    hop_outcome *success = world_handle(module);
    hop_outcome interruption = *success;
    interruption.result = TWOHOP__WORKER__OUTCOME__RESULT__INTERRUPTED;
    hop_engine_report(module->engine, &interruption);
    hop_engine_report(module->engine, success); /* The second for its dispatch. */
    world_turn(module);

    fake_clock_advance(&module->clock, 1);
    world_turn(module);
    world_turn(module);
    EXPECT_NUMBER(world_destination(module, "component.a")->in_flight, 1);
    hop_engine_report(module->engine, success); /* For a dispatch that is no longer current. */
    EXPECT_NUMBER(world_destination(module, "component.b")->depth, 0);

    world_settle(module);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1 a<component.a#1* b<component.b#1");
}

Test(two_hops, message_reads_the_same_from_the_store_as_in_the_turn_that_brings_it) {
    world *module = world_start(LONE_A(""));
    world_send(module, "say(hello)");
    world_restart(module, NULL);
    world_run(module);
    const hop_delivery *fresh = module->deliveries[0];
    const hop_delivery *stored = module->deliveries[1];
    EXPECT_NUMBER(stored->id_run, fresh->id_run);
    EXPECT_NUMBER(stored->id_number, fresh->id_number);
    EXPECT_NUMBER(stored->sent_at_ms, fresh->sent_at_ms);
    EXPECT_TEXT(stored->operation, fresh->operation);
    EXPECT_NUMBER(hop_bytes_compare(stored->payload, fresh->payload), 0);
}
