/* Two-way calls over an async boundary, in which the caller waits. */
#include "tests/support/descriptors.h"
#include "tests/support/world.h"

SUITE(requests);

#define ASYNC_Q A_ASKS_Q("q", "style: async")
#define ONE_TRY "retry: {max_failed_deliveries: 1}\n"

static void expect_no_remnants(world *module) {
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_ASKED), 0);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_REQUEST), 0);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_QUEUED), 0);
}

static world *run_script(const char *descriptor, const char *script) {
    world *module = world_start(descriptor);
    world_send(module, script);
    world_settle(module);
    return module;
}

Test(requests, two_way_call_to_an_async_target_waits) {
    world *module = run_script(ASYNC_Q, "ask(once(fail)) try(ask(fault(no)))");
    EXPECT_TEXT(world_take_runs(module),
                "a<export.in#1 q<component.q#1 q<component.q#2* q<component.q#1");
    EXPECT_CONTAINS(world_log(module), "answer forty-two");
    EXPECT_CONTAINS(world_log(module), "caught refusal no");
    expect_no_remnants(module);
}

Test(requests, caller_gets_the_last_exception) {
    world *module = run_script(ASYNC_Q, "try(ask(fail(out of ink)))");
    EXPECT_NUMBER(count_of(world_take_runs(module), "q<"), 5);
    EXPECT_CONTAINS(world_log(module), "caught out of ink");
    EXPECT_TEXT(world_only_event(module)->destination, "component.q");
    expect_no_remnants(module);
}

Test(requests, rejected_request_is_a_rejection_to_its_caller) {
    world *module = run_script(ASYNC_Q, "ask(reject(never))");
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1 q<component.q#1");
    const Twohop__Admin__Event *caller = world_event(module, world_events(module)->events[0]->id);
    EXPECT_TEXT(path_of(caller->history[0]), "a > q");
}

Test(requests, wait_times_out_before_its_caller_does) {
    world *module = run_script(
        A_ASKS_Q("{target: q, timeout: 2s}", "style: async, retry: {delay: 1m}"), "try(ask(fail))");
    EXPECT_CONTAINS(world_log(module), "caught \"q\" gave no answer within 2s");

    module =
        run_script("components:\n"
                   "  a: {implementation: asker, references: {query: q}, timeout: 10s}\n"
                   "  q: {implementation: answerer, style: async, retry: {delay: 1h}}\n" EXPORT_IN,
                   "try(ask(fail))");
    EXPECT_CONTAINS(world_log(module), "caught \"q\" gave no answer within 9s");
}

Test(requests, awaited_request_passes_a_backlog_and_needs_no_room) {
    world *module = world_start(ASYNC_Q);
    world_send(module, "defer(say(ahead)) ask(say(awaited) once(fail))");
    module->has_no_room = true;
    world_run(module);
    EXPECT_CONTAINS(world_log(module), "answer forty-two");
    EXPECT_LACKS(world_log(module), "said ahead");
    module->has_no_room = false;
    world_run(module);
    EXPECT_NUMBER(count_of(world_log(module), "said ahead"), 1);
    EXPECT_NUMBER(count_of(world_log(module), "said awaited"), 2);
    expect_no_remnants(module);
}

Test(requests, outage_behind_a_wait_costs_nobody_an_attempt) {
    world *module = run_script(A_ASKS_Q("{target: q, timeout: 2s}", "style: async"),
                               text_of("ask(needs(%s))", scratch_path("up")));
    EXPECT_TEXT(world_destination(module, "component.a")->error, "\"q\" is held: it is down");
    write_scratch("up", "");
    world_settle(module);
    EXPECT_CONTAINS(world_log(module), "answer forty-two");
    EXPECT_LACKS(world_log(module), "failure:");
    EXPECT_NUMBER(world_events(module)->n_events, 0);
    expect_no_remnants(module);
}

Test(requests, retried_caller_does_not_repeat_a_request) {
    world *module = run_script(ASYNC_Q, "ask(say(x)) ask(say(x)) try(ask(fault(f))) once(fail)");
    EXPECT_NUMBER(count_of(world_log(module), "said x"), 2);
    EXPECT_NUMBER(count_of(world_log(module), "answer forty-two"), 4);
    EXPECT_NUMBER(count_of(world_log(module), "caught refusal f"), 2);
    EXPECT_NUMBER(count_of(world_take_runs(module), "q<"), 3);
    expect_no_remnants(module);
}

Test(requests, request_is_found_after_a_crash_and_after_a_resubmission) {
    world *module = world_start(ASYNC_Q);
    world_send(module, text_of("ask(say(x)) requires(%s)", scratch_path("mended")));
    world_handle(module);
    world_restart(module, NULL);
    world_settle(module);
    write_scratch("mended", "");
    EXPECT_TEXT(world_resubmit(module, world_only_event(module)->id), "");
    world_settle(module);
    EXPECT_NUMBER(count_of(world_log(module), "said x"), 1);
    expect_no_remnants(module);
}

Test(requests, request_is_sent_anew_if_it_differs_or_has_failed) {
    world *module = run_script(ASYNC_Q, "once(ask(say(first)) fail) ask(say(second))");
    EXPECT_CONTAINS(world_log(module), "said second");

    module = run_script(ASYNC_Q, "try(ask(say(x) reject)) once(fail)");
    EXPECT_NUMBER(count_of(world_log(module), "said x"), 2);
    expect_no_remnants(module);
}

Test(requests, discarding_a_caller_forgets_its_requests) {
    world *module = run_script(ASYNC_Q, "ask() reject");
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_REQUEST), 1);
    world_discard(module, world_only_event(module)->id);
    expect_no_remnants(module);
}

Test(requests, deliver_call_outlives_its_caller) {
    world *module = run_script("components:\n"
                               "  a:\n"
                               "    implementation: relay\n"
                               "    references: {next: {target: b, deliver: call}}\n"
                               "  b: {implementation: leaf, style: async}\n" EXPORT_IN,
                               "next(say(sent)) next(say(sent)) fail");
    EXPECT_NUMBER(world_only_event(module)->attempts, 6);
    EXPECT_NUMBER(count_of(world_log(module), "said sent"), 2);
}

Test(requests, abandoned_request_is_not_resumable) {
    world *module = run_script(ONE_TRY ASYNC_Q, "try(ask(once(fail) say(forced)))");
    const Twohop__Admin__Event *event = world_only_event(module);
    cr_expect_not(event->resumable);
    EXPECT_CONTAINS(world_resubmit(module, event->id), "--force");
    EXPECT_TEXT(world_force(module, event->id), "");
    world_settle(module);
    EXPECT_CONTAINS(world_log(module), "said forced");
    expect_no_remnants(module);
}

#define IMPATIENT_A(q_keys) A_ASKS_Q("{target: q, timeout: 1s}", "style: async, " q_keys)

Test(requests, abandoned_request_that_has_not_begun_is_dropped) {
    world *module = run_script(IMPATIENT_A("rate: 1/m"), "ask() try(ask(say(late)))");
    EXPECT_CONTAINS(world_log(module), "drop: request dropped");
    EXPECT_LACKS(world_log(module), "said late");
    EXPECT_NUMBER(world_events(module)->n_events, 0);
    expect_no_remnants(module);
}

Test(requests, abandoned_request_is_not_tried_again) {
    world *module = run_script(IMPATIENT_A("retry: {delay: 1m}"), "try(ask(fail))");
    EXPECT_NUMBER(count_of(world_take_runs(module), "q<"), 1);
    cr_expect_not(world_only_event(module)->resumable);
}

Test(requests, retried_caller_takes_its_abandoned_request_up_again) {
    world *module = run_script(IMPATIENT_A("retry: {delay: 2600ms}"), "ask(say(try) once(fail))");
    EXPECT_NUMBER(count_of(world_log(module), "said try"), 2);
    EXPECT_CONTAINS(world_log(module), "answer forty-two");
    EXPECT_NUMBER(world_events(module)->n_events, 0);
}

Test(requests, deferred_request_that_nobody_waits_for_stays_resumable) {
    world *module = run_script(ASYNC_Q, "defer(reject)");
    cr_expect(world_only_event(module)->resumable);
    expect_no_remnants(module);
}

Test(requests, wrong_ticket_is_rejected) {
    world *module = run_script(ASYNC_Q, "wait");
    EXPECT_CONTAINS(world_only_event(module)->error, "this ticket is not for Ask");
}

#define Q_ASKS_ITSELF(q_keys)                                                                      \
    "components:\n"                                                                                \
    "  a: {implementation: asker, references: {query: q}}\n"                                       \
    "  q: {implementation: middleman, style: async, references: {query: r}, " q_keys "}\n"         \
    "  r: {implementation: middleman, style: async, references: {query: q}}\n" EXPORT_IN

Test(requests, wait_on_oneself_is_rejected) {
    world *module = world_start(Q_ASKS_ITSELF("concurrency: 1"));
    uint64_t start_ms = module->clock.steady_ms;
    world_send(module, "try(ask(ask(ask(say(never)))))");
    world_run(module);
    EXPECT_CONTAINS(world_log(module), "caught \"q\" can never answer");
    EXPECT_NUMBER(module->clock.steady_ms, start_ms);
    EXPECT_NUMBER(world_events(module)->events[0]->reason, TWOHOP__REASON__REJECTED);
    world_settle(module);
    EXPECT_LACKS(world_log(module), "said never");

    module = run_script(Q_ASKS_ITSELF("concurrency: 2"), "ask(ask(ask(say(inmost))))");
    EXPECT_CONTAINS(world_log(module), "said inmost");
}

static const char *nested_asks(size_t depth) {
    return text_of("try(%ssay(inmost)%s)", repeated("ask(", depth), repeated(")", depth));
}

Test(requests, waits_nest_up_to_their_limit) {
    EXPECT_CONTAINS(world_log(run_script(Q_ASKS_ITSELF(""), nested_asks(8))), "said inmost");
    EXPECT_CONTAINS(world_log(run_script(Q_ASKS_ITSELF(""), nested_asks(9))),
                    "caught waits are nested past the limit of 8");
}
