/* Monitoring events and traces, within one module. */
#include "runtime/events/observations.h"
#include "runtime/events/watches.h"
#include "runtime/schema/wire_headers.h"
#include "tests/support/descriptors.h"
#include "tests/support/linked_probe.h"
#include "tests/support/world.h"

SUITE(monitoring);

#define ALL_FULL "events: {entry: full, exit: full, failure: full}"
#define TRACE "4bf92f3577b34da6a3ce929d0e0e4736"
#define HOUR_MS (UINT64_C(3600) * 1000)

/* Each as "KIND:COMPONENT", with a plus if it has its payload. */
static const char *recorded(world *module, const char *where) {
    const Twohop__Admin__ObservationPage *page = world_observations(module, where);
    const char *text = "";
    for (size_t index = 0; index < page->n_observations; index++) {
        const hop_observation *seen = page->observations[index]->observation;
        text = text_of("%s%s%s:%s%s", text, index == 0 ? "" : " ",
                       hop_observation_kind_name(seen->kind), seen->component,
                       page->observations[index]->payload == NULL ? "" : "+");
    }
    return text;
}

Test(monitoring, events_record_what_was_asked) {
    world *module = world_start(
        A_THEN_B_THEN_C("events: {entry: digest, failure: full}", "events: {exit: digest}"));
    world_run_many(module, 1, "next(next())");
    EXPECT_TEXT(recorded(module, ""), "entry:b exit:c");

    /* The unit is rolled back, and its events are not. */
    world_run_many(module, 1, "next(next() reject(no))");
    EXPECT_TEXT(recorded(module, ""), "entry:b exit:c entry:b exit:c failure:b+");
    const Twohop__Admin__Observed *failure =
        world_observations(module, "kind = 'failure'")->observations[0];
    EXPECT_TEXT(failure->observation->error, "no");
    EXPECT_TEXT(failure->observation->message_id, world_only_event(module)->id);
    EXPECT_CONTAINS(failure->payload->json, "\"script\":\"next() reject(no)\"");
}

Test(monitoring, nothing_is_recorded_or_added_to_messages_unasked) {
    world *module = world_start(A_THEN_B("style: async"));
    world_run_many(module, 1, "next(header(traceparent) reject)");
    EXPECT_TEXT(recorded(module, ""), "");
    EXPECT_CONTAINS(world_log(module), "traceparent is absent");
}

Test(monitoring, operation_has_levels_of_its_own) {
    world *module = world_start(
        A_ASKS_Q("q", "events: {entry: digest, operations: {Ask: {entry: none, exit: full}}}"));
    world_run_many(module, 1, "ask() try(ask(fault(no))) ask_plainly()");
    EXPECT_TEXT(recorded(module, ""), "exit:q+ exit:q+ entry:q");
    Twohop__Admin__Observed *const *seen = world_observations(module, "")->observations;
    EXPECT_CONTAINS(seen[0]->payload->json, "forty-two");
    cr_expect(seen[1]->observation->is_fault);
    EXPECT_TEXT(seen[1]->observation->payload_type, "probe.Refusal");
}

static const char *switch_entry(world *module, const char *component,
                                Twohop__Monitoring__Watch__Level level) {
    hop_watch watch = TWOHOP__MONITORING__WATCH__INIT;
    watch.component = (char *)component;
    watch.entry = level;
    return refusal_of(WORLD_ADMIN(module, WATCH, &watch));
}

Test(monitoring, switch_holds_through_a_restart_until_it_is_reset) {
    world *module = world_start(A_THEN_B("events: {entry: digest}"));
    EXPECT_CONTAINS(switch_entry(module, "nobody", HOP_WATCH_LEVEL(FULL)), "there is no component");
    switch_entry(module, "a", HOP_WATCH_LEVEL(FULL));
    switch_entry(module, "b", HOP_WATCH_LEVEL(NONE));
    world_run_many(module, 1, "next()");
    world_restart(module, NULL);
    switch_entry(module, "b", HOP_WATCH_LEVEL(INHERITED));
    world_run_many(module, 1, "next()");
    EXPECT_TEXT(recorded(module, ""), "entry:a+ entry:a+ entry:b");
    EXPECT_CONTAINS(world_audit(module, "a"), "tester monitor a all operations: entry=full");
}

Test(monitoring, message_that_reaches_no_handler_has_its_failure_recorded) {
    world *module = world_start(LONE_A(ALL_FULL));
    world_send_message(module, wire_message("in", "Run", hop_bytes_of_text("\xff")));
    EXPECT_TEXT(recorded(module, "reason = 'decode'"), "failure:a+");
}

Test(monitoring, events_are_bounded_in_age_and_size) {
    world *module = world_start(
        "retention: {events: 1h, events_size: 200KiB}\n" LONE_A("events: {entry: full}"));
    for (size_t count = 0; count < 10; count++)
        world_send_labelled(module, repeated("x", 60000), "");
    world_send_labelled(module, repeated("x", 70000), "");
    world_run(module);
    EXPECT_TEXT(recorded(module, ""), "entry:a+ entry:a+ entry:a+ entry:a");

    world_advance_ms(module, HOUR_MS - 1);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_OBSERVATION), 4);
    world_advance_ms(module, 2000);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_OBSERVATION), 0);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_TRACED_OBSERVATION), 0);
}

static const Twohop__Admin__Trace *trace_of(world *module, const char *id) {
    const Twohop__Admin__Response *response = WORLD_ADMIN(module, SHOW_TRACE, id);
    cr_assert_str_empty(refusal_of(response));
    return response->trace;
}

Test(monitoring, trace_joins_spans_and_failed_events_of_one_request) {
    world *module = world_start(
        A_THEN_B_THEN_C("events: {entry: digest}", "style: async, events: {entry: digest}"));
    world_run_many(module, 2, "next(next(reject) next(balk))");
    const Twohop__Admin__Trace *trace = trace_of(module, world_events(module)->events[0]->id);
    EXPECT_NUMBER(trace->n_events, 2);
    cr_assert_eq(trace->n_observations, 3);
    EXPECT_TEXT(trace->observations[1]->observation->parent_span,
                trace->observations[0]->observation->span);
    cr_expect_str_neq(trace->observations[1]->observation->span,
                      trace->observations[2]->observation->span);
    EXPECT_TEXT(trace_of(module, trace->observations[0]->observation->message_id)->id, trace->id);
}

static void send_traced(world *module, const char *traceparent) {
    Twohop__Wire__Message *message = wire_message("in", "Run", probe_job("", "", test_arena()));
    HOP_PUSH(test_arena(), message->headers, message->n_headers,
             hop_header_to_wire((hop_header_field){"Traceparent", traceparent}, test_arena()));
    world_send_message(module, message);
    world_run(module);
}

Test(monitoring, malformed_traceparent_begins_a_new_trace) {
    const char *const malformed[] = {"",
                                     "00",
                                     "00-" TRACE,
                                     "00-" TRACE "-0000000000000000-01",
                                     "ff-" TRACE "-00f067aa0ba902b7-01",
                                     "00-" TRACE "-00f067aa0ba902b7-01-more"};
    world *module = world_start(LONE_A("events: {entry: digest}"));
    for (size_t index = 0; index < HOP_COUNT(malformed); index++)
        send_traced(module, malformed[index]);
    send_traced(module, "01-" TRACE "-00f067aa0ba902b7-01-more");
    EXPECT_NUMBER(world_observations(module, "")->n_observations, HOP_COUNT(malformed) + 1);
    cr_assert_eq(trace_of(module, TRACE)->n_observations, 1);
    const hop_observation *seen = trace_of(module, TRACE)->observations[0]->observation;
    EXPECT_TEXT(seen->parent_span, "00f067aa0ba902b7");
    EXPECT_TEXT(trace_of(module, seen->message_id)->id, TRACE);
}
