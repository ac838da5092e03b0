/* Two-way calls whose answer comes later, as a message. A job's label is its callback's script. */
#include "tests/support/descriptors.h"
#include "tests/support/world.h"

SUITE(callbacks);

#define PLAIN_Q A_ASKS_Q("q", "")

static void handle_one(world *module) {
    world_turn(module);
    hop_engine_report(module->engine, world_handle(module));
    world_turn(module);
}

Test(callbacks, callback_survives_a_restart) {
    world *module = world_start(PLAIN_Q);
    world_send_labelled(module, "say(context)", "call_back()");
    handle_one(module);
    world_restart(module, NULL);
    handle_one(module);
    EXPECT_LACKS(world_log(module), "called back");
    world_restart(module, NULL);
    world_settle(module);
    EXPECT_NUMBER(count_of(world_log(module), "called back with forty-two"), 1);
    EXPECT_CONTAINS(world_log(module), "said context");
}

Test(callbacks, fault_comes_back_too) {
    world *module = world_start(PLAIN_Q);
    world_send(module, "call_back(fault(no))");
    world_run(module);
    EXPECT_CONTAINS(world_log(module), "called back with probe.Refusal {note: {text: \"no\"}}");
}

Test(callbacks, failed_caller_makes_no_request) {
    world *module = world_start(PLAIN_Q);
    world_send(module, "call_back() reject");
    world_settle(module);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1");
}

static const char *fail_a_request(world *module) {
    world_send(module, "call_back(reject(bad data))");
    world_settle(module);
    EXPECT_LACKS(world_log(module), "called back");
    return world_only_event(module)->id;
}

Test(callbacks, failed_request_calls_back_once_it_is_resolved) {
    world *module = world_start(PLAIN_Q);
    const char *id = fail_a_request(module);
    EXPECT_TEXT(world_set_field(module, id, "script", "say(mended)"), "");
    EXPECT_TEXT(world_resubmit(module, id), "");
    world_run(module);
    EXPECT_CONTAINS(world_log(module), "called back with forty-two");
}

Test(callbacks, failed_request_calls_back_once_it_is_discarded) {
    world *module = world_start(PLAIN_Q);
    world_discard(module, fail_a_request(module));
    world_run(module);
    EXPECT_CONTAINS(world_log(module),
                    "called back with the request failed, and has been discarded: bad data");
}

Test(callbacks, failed_callback_is_an_event_with_the_answer_for_its_payload) {
    world *module = world_start(PLAIN_Q);
    world_send_labelled(module, "once(reject)", "call_back()");
    world_run(module);
    const Twohop__Admin__Event *event = world_only_event(module);
    EXPECT_TEXT(event->destination, "component.a");
    EXPECT_TEXT(event->operation, "query.Ask");
    EXPECT_TEXT(world_set_field(module, event->id, "note.text", "edited"), "");
    world_resubmit(module, event->id);
    world_run(module);
    EXPECT_CONTAINS(world_log(module), "called back with edited");
}

Test(callbacks, answer_for_a_removed_caller_is_a_failed_event) {
    world *module = world_start(PLAIN_Q);
    world_send(module, "call_back()");
    handle_one(module);
    world_restart(module, "components: {q: {implementation: answerer}}\n");
    world_run(module);
    const Twohop__Admin__Event *event = world_only_event(module);
    EXPECT_NUMBER(event->reason, TWOHOP__REASON__REMOVED);
    EXPECT_CONTAINS(event->payload->json, "forty-two");
}

Test(callbacks, call_without_a_declared_callback_is_rejected) {
    world *module =
        world_start("components:\n"
                    "  a: {implementation: asker, references: {query: q}}\n"
                    "  q: {implementation: middleman, references: {query: q}}\n" EXPORT_IN);
    world_send(module, "ask(call_back())");
    world_run(module);
    EXPECT_CONTAINS(world_only_event(module)->error, "Ask of reference \"query\" has no callback");
}
