/* Calls of an export, idempotency keys, and headers. */
#include "runtime/schema/wire_headers.h"
#include "tests/support/descriptors.h"
#include "tests/support/linked_probe.h"
#include "tests/support/world.h"

#include <twohop/common.h>

SUITE(calls);

#define DAY_MS (UINT64_C(24) * 3600 * 1000)

#define Q_THEN_B(q_keys, ask_keys)                                                                 \
    "components:\n"                                                                                \
    "  q: {implementation: announcer, references: {next: b}, " q_keys "}\n"                        \
    "  b: {implementation: leaf, style: async}\n"                                                  \
    "exports: {ask: {target: q, " ask_keys "}, in: {target: b}}\n"

static const hop_answer *answer_to(world *module, const char *script, const char *key) {
    const world_reply *reply = world_call(module, script, key);
    world_advance_ms(module, 60000);
    cr_assert_not_null(reply->answer);
    return reply->answer;
}

static bool refuses_all(void *self, size_t size) {
    (void)self;
    (void)size;
    return true;
}

Test(calls, call_with_no_effect_writes_nothing) {
    world *module = world_start(Q_THEN_B("", ""));
    uint64_t earlier_count = module->watch.put_count;
    EXPECT_NUMBER(answer_to(module, "", "")->kind, HOP_ANSWER(DONE));
    EXPECT_NUMBER(answer_to(module, "fail", "")->kind, HOP_ANSWER(EXCEPTION));
    EXPECT_NUMBER(answer_to(module, "needs(/absent)", "")->kind, HOP_ANSWER(UNAVAILABLE));
    EXPECT_NUMBER(module->watch.put_count, earlier_count);
}

Test(calls, answer_leaves_only_once_the_sends_are_committed) {
    world *module = world_start(Q_THEN_B("", ""));
    const world_reply *reply = world_call(module, "next()", "");
    module->watch.refuses = refuses_all;
    world_advance_ms(module, 1000);
    cr_expect_null(reply->answer);
    module->watch.refuses = NULL;
    world_advance_ms(module, 3000);
    cr_assert_not_null(reply->answer);
    EXPECT_TEXT(world_take_runs(module), "q<export.ask#1 b<component.b#1");
}

Test(calls, call_of_an_async_target_is_queued_and_retried) {
    world *module = world_start(Q_THEN_B("style: async", ""));
    EXPECT_NUMBER(answer_to(module, "once(fail)", "")->kind, HOP_ANSWER(DONE));
    EXPECT_TEXT(world_take_runs(module), "q<component.q#1 q<component.q#2*");
    EXPECT_TEXT(answer_to(module, "fail(for good)", "")->error, "for good");
    cr_expect_not(world_only_event(module)->resumable);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_REQUEST), 0);
}

static void expect_replay(const char *descriptor) {
    world *module = world_start(descriptor);
    const world_reply *first = world_call(module, "next(say(sent))", "k");
    const world_reply *second = world_call(module, "next(say(sent))", "k");
    world_run(module);
    world_restart(module, NULL);
    const hop_answer *third = answer_to(module, "next(say(sent))", "k");
    EXPECT_NUMBER(count_of(world_log(module), "said sent"), 1);
    cr_expect_gt(first->answer->payload.len, 0);
    EXPECT_NUMBER(second->answer->payload.len, first->answer->payload.len);
    EXPECT_NUMBER(third->payload.len, first->answer->payload.len);
    EXPECT_NUMBER(answer_to(module, "say(other)", "k")->kind, HOP_ANSWER(REFUSED));

    world_advance_ms(module, DAY_MS);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_REQUEST), 0);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_ASKED), 0);
}

Test(calls, answer_is_replayed_under_its_key) {
    expect_replay(Q_THEN_B("", ""));
    expect_replay(Q_THEN_B("style: async", ""));
}

Test(calls, failed_call_runs_again_under_its_key_and_finds_its_requests) {
    world *module = world_start("components:\n"
                                "  q: {implementation: middleman, references: {query: r}}\n"
                                "  r: {implementation: answerer, style: async}\n"
                                "exports: {ask: {target: q}}\n");
    EXPECT_NUMBER(answer_to(module, "ask() once(fail)", "k")->kind, HOP_ANSWER(EXCEPTION));
    EXPECT_NUMBER(answer_to(module, "ask() once(fail)", "k")->kind, HOP_ANSWER(DONE));
    EXPECT_TEXT(world_take_runs(module), "q<export.ask#1 r<component.r#1 q<export.ask#1*");
}

Test(calls, idempotency_key_lasts_a_day) {
    world *module = world_start(LONE_A(""));
    const world_reply *first = world_post(module, "", "k");
    world_advance_ms(module, DAY_MS - 1);
    const world_reply *second = world_post(module, "", "k");
    world_advance_ms(module, 1000);
    EXPECT_NUMBER(second->id.number, first->id.number);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_IDEMPOTENCY), 0);
    EXPECT_NUMBER(world_record_count(module, HOP_KEY_KEY_EXPIRY), 0);
    world_post(module, "", "k");
    world_run(module);
    EXPECT_TEXT(world_take_runs(module), "a<export.in#1 a<export.in#1");
}

Test(calls, export_with_a_rate_turns_a_burst_away) {
    world *module = world_start(Q_THEN_B("", "rate: 2/s"));
    world_call(module, "", "");
    world_call(module, "", "");
    const hop_answer *third = answer_to(module, "", "");
    EXPECT_NUMBER(third->kind, HOP_ANSWER(UNAVAILABLE));
    cr_expect_gt(third->retry_after_ms, 0);
    EXPECT_NUMBER(count_of(world_take_runs(module), "q<"), 2);
}

Test(calls, repeat_of_a_running_call_is_never_turned_away) {
    world *module = world_start(Q_THEN_B("", "rate: 1/m"));
    world_call(module, "", "k");
    world_turn(module);
    hop_engine_drain(module->engine);
    const world_reply *repeat = world_call(module, "", "k");
    world_turn(module);
    world_run(module);
    EXPECT_NUMBER(repeat->answer->kind, HOP_ANSWER(DONE));
}

Test(calls, request_of_a_caller_that_a_stop_cuts_off_is_abandoned) {
    world *module = world_start(Q_THEN_B("style: async", ""));
    module->has_no_room = true;
    const world_reply *reply = world_call(module, "", "");
    world_turn(module);
    cr_assert(hop_engine_stop(module->engine, &(hop_error){0}));
    EXPECT_CONTAINS(reply->answer->error, "the module stopped");
    module->has_no_room = false;
    world_restart(module, NULL);
    world_run(module);
    EXPECT_TEXT(world_take_runs(module), "");
}

static Twohop__Wire__Message *with_headers(const char *script, const char *const *list) {
    Twohop__Wire__Message *message = wire_message("in", "Run", probe_job("", script, test_arena()));
    for (; *list != NULL; list += 2)
        HOP_PUSH(test_arena(), message->headers, message->n_headers,
                 hop_header_to_wire((hop_header_field){list[0], list[1]}, test_arena()));
    return message;
}

Test(calls, listed_headers_and_the_trace_pass_on) {
    world *module = world_start("propagate: [Tenant, tag]\n" A_THEN_B("style: async"));
    world_send_message(
        module, with_headers("header(OTHER) header(cookie) once(fail) "
                             "tagged(header(tenant) header(traceparent) header(other) header(tag))",
                             HOP_HEADERS("tenant", "north", "Other", "x", "Cookie", "secret", "tag",
                                         "theirs", "traceparent", "00-ab")));
    world_settle(module);
    const char *log = world_log(module);
    EXPECT_NUMBER(count_of(log, "header OTHER is x"), 2);
    EXPECT_NUMBER(count_of(log, "header cookie is absent"), 2);
    EXPECT_CONTAINS(log, "header tenant is north");
    EXPECT_CONTAINS(log, "header traceparent is 00-ab");
    EXPECT_CONTAINS(log, "header other is absent");
    EXPECT_CONTAINS(log, "header tag is own");
}

static const char *refusal_of_call(world *module, Twohop__Wire__Message *message) {
    return world_send_batch(module, world_enrol(module), 0, 1, MESSAGES(message))->receipt->refusal;
}

Test(calls, wrong_header_is_refused) {
    world *module = world_start(LONE_A(""));
    EXPECT_CONTAINS(refusal_of_call(module, with_headers("", HOP_HEADERS("a b", "c"))),
                    "header's name");
    EXPECT_CONTAINS(refusal_of_call(module, with_headers("", HOP_HEADERS("a", "b\r\nHost: c"))),
                    "header \"a\" must be one line");
    EXPECT_CONTAINS(
        refusal_of_call(module, with_headers("", HOP_HEADERS("a", repeated("b", 16384)))),
        "limit of 64 headers or 16KiB");
}

Test(calls, export_offers_only_its_operations) {
    world *module =
        world_start("components: {q: {implementation: answerer}, a: {implementation: leaf}}\n"
                    "exports:\n"
                    "  ask: {target: q, operations: [AskPlainly]}\n"
                    "  in: {target: a, operations: []}\n");
    const hop_answer *answer = answer_to(module, "", "");
    EXPECT_NUMBER(answer->kind, HOP_ANSWER(REFUSED));
    EXPECT_CONTAINS(answer->error, "has no operation \"Ask\". It offers: AskPlainly");
    EXPECT_CONTAINS(refusal_of_call(module, wire_message("in", "Run", (hop_bytes){0})),
                    "has no operation \"Run\"");
    world_run(module);
    EXPECT_TEXT(world_take_runs(module), "");
}
