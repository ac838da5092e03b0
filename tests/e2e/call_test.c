/* Calls over ZeroMQ, and handlers that wait in real workers. */
#include "probe.pb-c.h"
#include "runtime/base/bounds.h"
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

#include <signal.h>
#include <twohop/client.h>

SUITE(calls);

#define Q_THEN_B                                                                                   \
    "components:\n"                                                                                \
    "  q: {implementation: announcer, references: {next: b}, concurrency: 1}\n"                    \
    "  b: {implementation: leaf, style: async}\n"                                                  \
    "exports: {ask: {target: q}, in: {target: b}}\n"

static result call(const char *script) {
    return TWOHOP("call", "ask", "Ask", job_line("", script), "--json");
}

Test(calls, synchronous_binding_returns_the_exception_at_once) {
    process *engine = start_engine(Q_THEN_B);
    EXPECT_CONTAINS(errors_of(call("next(say(never)) fail(out of ink)"), 1), "out of ink");
    EXPECT_CONTAINS(errors_of(call("segfault"), 1), "SIGSEGV");
    EXPECT_NUMBER(number_at(destination_status("export.ask"), "depth"), 0);
    EXPECT_NUMBER(number_at(module_status(), "failed"), 0);

    EXPECT_TEXT(output_of(call("next(await(go))")), "{\"note\":{\"text\":\"forty-two\"}}\n");
    kill_engine(engine);
    EXPECT_NUMBER(number_at(destination_status("component.b"), "depth"), 1);
    EXPECT_NUMBER(logged(engine, "ran  export.ask"), 3);
    EXPECT_LACKS(log_of(engine), "said never");
}

Test(calls, command_tells_each_ending_by_its_status) {
    process *engine = start_engine(Q_THEN_B);
    result fault = call("fault(no)");
    EXPECT_CONTAINS(errors_of(fault, 3), "fault probe.Refusal");
    EXPECT_TEXT(fault.output, "{\"note\":{\"text\":\"no\"}}\n");
    EXPECT_CONTAINS(errors_of(TWOHOP("call", "in", "Run", "{}"), 1), "Use \"twohop send\"");
    EXPECT_CONTAINS(errors_of(TWOHOP("send", "ask", "Ask", "{}"), 1), "Use \"twohop call\"");

    result running = TWOHOP("call", "ask", "Ask", job_line("", "await(go)"), "--timeout", "3s");
    EXPECT_CONTAINS(errors_of(running, 4), "outcome unknown");
    result waiting = TWOHOP("call", "ask", "Ask", job_line("", "say(late)"), "--timeout", "3s");
    EXPECT_CONTAINS(errors_of(waiting, 1), "the call has not run");
    write_scratch("go", "");
    output_of(call(""));
    EXPECT_LACKS(stop_engine(engine), "said late");
}

Test(calls, call_with_a_key_outlives_a_restart) {
    process *engine = start_engine(Q_THEN_B);
    process *caller =
        start_process(WORDS(TWOHOP_COMMAND, "call", "ask", "Ask", "--idempotency-key", "k",
                            job_line("", "once(await(never))"), "--timeout", "1m"));
    AWAIT(logged(engine, "ran ") == 1);
    kill_engine(engine);
    start_engine(NULL);
    EXPECT_CONTAINS(output_of(finish_process(caller)), "forty-two");
}

static void close_client(void *client) {
    hop_client_close(client);
}

static hop_client_status call_with(hop_client *client, const char *script, void **answer) {
    Probe__Job job = PROBE__JOB__INIT;
    job.script = (char *)script;
    return hop_client_call(client, "ask", "Ask", &job.base, &probe__answer__descriptor, answer,
                           HOP_SEND(.headers = HOP_HEADERS("Tenant", "north")));
}

Test(calls, client_library_calls) {
    process *engine = start_engine(Q_THEN_B);
    hop_client *client = NULL;
    cr_assert_eq(hop_client_open(&client, scratch_path(".twohop"), HOP_CLIENT(.window = 8)),
                 HOP_CLIENT_OK);
    at_test_end(close_client, client);

    void *answer = NULL;
    cr_assert_eq(call_with(client, "header(tenant)", &answer), HOP_CLIENT_OK);
    EXPECT_TEXT(((const Probe__Answer *)answer)->note->text, "forty-two");
    EXPECT_CONTAINS(log_of(engine), "header tenant is north");

    cr_assert_eq(call_with(client, "fault(no)", &answer), HOP_CLIENT_FAULT);
    const Probe__Refusal *refusal = hop_client_fault(client, &probe__refusal__descriptor);
    EXPECT_TEXT(refusal->note->text, "no");
    cr_expect_null(hop_client_fault(client, &probe__answer__descriptor));

    EXPECT_NUMBER(call_with(client, "needs(absent)", &answer), HOP_CLIENT_UNAVAILABLE);
    EXPECT_NUMBER(call_with(client, "fail(out of ink)", &answer), HOP_CLIENT_EXCEPTION);
    EXPECT_TEXT(hop_client_error(client), "out of ink");
    cr_expect_null(answer);
}

Test(calls, deferred_requests_run_side_by_side) {
    process *engine = start_engine(A_ASKS_Q("q", ""));
    send_job("", "defer(say(x) await(go)) defer(say(x) await(go)) defer(say(x) await(go)) "
                 "wait wait wait");
    AWAIT(logged(engine, "said x") == 3);
    EXPECT_NUMBER(logged(engine, "answer"), 0);
    write_scratch("go", "");
    wait_until_idle();
    EXPECT_NUMBER(count_of(stop_engine(engine), "answer forty-two"), 3);
}

/* The two inner queues have a backlog of their own in front of the requests, which waits too. */
Test(calls, waiting_callers_cannot_starve_the_pool) {
    process *engine =
        start_engine("workers: {max: 2}\n"
                     "components:\n"
                     "  a: {implementation: asker, references: {query: q}}\n"
                     "  q: {implementation: middleman, style: async, references: {query: r}}\n"
                     "  r: {implementation: answerer, style: async}\n" EXPORT_IN);
    send_job("", repeated("call_back(ask()) ", 200));
    send_jobs("in", 1000, "", "ask(ask())");
    int64_t most_workers = 0;
    for (int64_t depth = 1; depth > 0;
         depth = number_at(destination_status("export.in"), "depth")) {
        int64_t workers = number_at(module_status(), "workers");
        most_workers = workers > most_workers ? workers : most_workers;
    }
    wait_until_idle();
    cr_expect_leq(most_workers, 2 + 2);
    EXPECT_NUMBER(number_at(destination_status("component.r"), "completed"), 1200);
    EXPECT_LACKS(stop_engine(engine), "attempt 1 failed");
}

static process *start_call(const char *export_name, const char *script) {
    return start_process(
        WORDS(TWOHOP_COMMAND, "call", export_name, "Ask", job_line("", script), "--timeout", "1m"));
}

Test(calls, what_an_awaited_request_stands_behind_finds_a_worker) {
    process *engine = start_engine("workers: {max: 1}\n"
                                   "components:\n"
                                   "  a: {implementation: asker, references: {query: q}}\n"
                                   "  q: {implementation: answerer, ordered: true}\n"
                                   "exports: {in: {target: a}, q: {target: q}}\n");
    send_job("", "say(outer) await(go) ask(say(second))");
    AWAIT(logged(engine, "said outer") == 1);
    process *first = start_call("q", "say(first)");
    AWAIT(number_at(destination_status("component.q"), "in_flight") == 1);

    write_scratch("go", "");
    AWAIT(logged(engine, "said second") == 1);
    EXPECT_CONTAINS(log_of(engine), "said first");
    output_of(finish_process(first));
}

/* Every worker is then taken, the extra one too. The file "holder" lets the handler that has the
 * key of q ask r, and the file "middle" lets m, which a waits for, ask q. */
static process *start_holder_and_chain(void) {
    process *engine =
        start_engine("workers: {max: 2}\n"
                     "components:\n"
                     "  a: {implementation: asker, references: {query: m}}\n"
                     "  m: {implementation: middleman, style: async, references: {query: q}}\n"
                     "  q: {implementation: middleman, ordered: true, references: {query: r}}\n"
                     "  r: {implementation: answerer, style: async}\n"
                     "exports: {in: {target: a}, q: {target: q}}\n");
    start_call("q", "say(holder) await(holder) ask()");
    AWAIT(logged(engine, "said holder") == 1);
    send_job("", "ask(say(middle) await(middle) ask(say(last)))");
    AWAIT(logged(engine, "said middle") == 1);
    return engine;
}

Test(calls, a_key_holder_that_begins_to_wait_finds_a_worker) {
    const process *engine = start_holder_and_chain();
    write_scratch("middle", "");
    AWAIT(number_at(destination_status("component.q"), "depth") == 2);
    write_scratch("holder", "");
    AWAIT(logged(engine, "said last") == 1);
    EXPECT_LACKS(log_of(engine), "gave no answer");
}

Test(calls, a_key_holder_that_waits_already_finds_a_worker) {
    const process *engine = start_holder_and_chain();
    write_scratch("holder", "");
    AWAIT(number_at(destination_status("component.r"), "in_flight") == 1);
    write_scratch("middle", "");
    AWAIT(logged(engine, "said last") == 1);
    EXPECT_LACKS(log_of(engine), "gave no answer");
}

/* The handler of each key waits behind that of the next, but none has a caller that waits. */
Test(calls, waits_behind_keys_do_not_count_as_nested) {
    enum { KEY_COUNT = HOP_MAX_NESTED_WAITS + 2 };
    const char *components = "components:\n";
    const char *exports = "exports:\n";
    for (int key = 0; key < KEY_COUNT; key++) {
        components = text_of(
            "%s  q%d: {implementation: middleman, ordered: true, references: {query: q%d}}\n",
            components, key, key + 1);
        exports = text_of("%s  q%d: {target: q%d}\n", exports, key, key);
    }
    const process *engine = start_engine(text_of(
        "%s  q%d: {implementation: answerer, style: async}\n%s", components, KEY_COUNT, exports));
    process *callers[KEY_COUNT];
    for (int key = 0; key < KEY_COUNT; key++)
        callers[key] = start_call(text_of("q%d", key), text_of("say(in) await(go%d) ask()", key));
    AWAIT(logged(engine, "said in") == KEY_COUNT);

    for (int key = 1; key < KEY_COUNT; key++) {
        write_scratch(text_of("go%d", key - 1), "");
        AWAIT(number_at(destination_status(text_of("component.q%d", key)), "depth") == 2);
    }
    write_scratch(text_of("go%d", KEY_COUNT - 1), "");
    for (int key = 0; key < KEY_COUNT; key++)
        EXPECT_CONTAINS(output_of(finish_process(callers[key])), "forty-two");
}

Test(calls, a_long_chain_of_waits_behind_keys_finds_its_workers) {
    enum { LAST_KEY = HOP_MAX_NESTED_WAITS + 4 };
    process *engine = start_engine("workers: {max: 1}\n" LONE_FLOW("", ""));
    const char *begins = "";
    const char *peeks = "";
    for (int key = 0; key <= LAST_KEY; key++) {
        const char *label = text_of("%d", key);
        const char *script = key == LAST_KEY ? "" : text_of("await(go) peek(%d)", key + 1);
        begins = text_of("%s%s", begins, job_line(label, ""));
        peeks = text_of("%s%s", peeks, job_line(label, script));
    }
    output_of(TWOHOP("send", "in", "Begin", "--file", write_scratch("begins", begins)));
    wait_until_idle();
    output_of(TWOHOP("send", "in", "Go", "--file", write_scratch("peeks", peeks)));
    write_scratch("go", "");
    AWAIT(logged(engine, "peeked") == LAST_KEY);
    EXPECT_LACKS(stop_engine(engine), "failed");
}

Test(calls, a_circle_through_a_key_and_a_place_comes_apart) {
    const process *engine = start_engine(
        "retry: {delay: 1ms}\n"
        "components:\n"
        "  q: {implementation: middleman, references: {query: r}, ordered: true}\n"
        "  r: {implementation: middleman, style: async, references: {query: q}, concurrency: 1}\n"
        "exports: {q: {target: q}, r: {target: r}}\n");
    for (size_t round = 1; round <= 2; round++) {
        const char *first = round == 1 ? "q" : "r";
        const char *last = round == 1 ? "r" : "q";
        process *early = start_call(first, text_of("say(in) await(early%zu) ask()", round));
        process *late = start_call(last, text_of("say(in) await(late%zu) try(ask())", round));
        AWAIT(logged(engine, "said in") == 2 * round);
        write_scratch(text_of("early%zu", round), "");
        AWAIT(number_at(destination_status(text_of("component.%s", last)), "depth") == 2);
        write_scratch(text_of("late%zu", round), "");
        AWAIT(logged(engine, text_of("caught \"%s\" can never answer", first)) == 1);
        output_of(finish_process(early));
        output_of(finish_process(late));
        wait_until_idle();
    }
}

Test(calls, two_chains_that_block_each_other_come_apart) {
    process *engine = start_engine("retry: {delay: 1ms}\n"
                                   "components:\n"
                                   "  a: {implementation: asker, references: {query: q}}\n"
                                   "  q: {implementation: middleman, style: async, references: "
                                   "{query: q}, concurrency: 2}\n" EXPORT_IN);
    send_jobs("in", 2, "", "ask(say(outer) await(go) ask())");
    AWAIT(logged(engine, "said outer") == 2);
    write_scratch("go", "");
    wait_until_idle();
    EXPECT_CONTAINS(log_of(engine), "can never answer");
    EXPECT_NUMBER(number_at(destination_status("export.in"), "completed"), 2);
}

Test(calls, two_components_that_wait_for_each_other_come_apart) {
    process *engine = start_engine(
        "retry: {delay: 1ms}\n"
        "components:\n"
        "  q: {implementation: middleman, style: async, references: {query: r}, concurrency: 1}\n"
        "  r: {implementation: middleman, style: async, references: {query: q}, concurrency: 1}\n"
        "exports: {q: {target: q}, r: {target: r}}\n");
    process *first = start_call("q", "say(outer) await(go) ask()");
    process *second = start_call("r", "say(outer) await(go) ask()");
    AWAIT(logged(engine, "said outer") == 2);
    write_scratch("go", "");
    output_of(finish_process(first));
    output_of(finish_process(second));
}

Test(calls, stop_lets_a_waiting_handler_finish) {
    process *engine = start_engine("shutdown_grace: 1m\n" A_ASKS_Q("q", "style: async"));
    send_job("", "await(go) ask()");
    AWAIT(logged(engine, "ran ") == 1);
    kill(engine->pid, SIGTERM);
    AWAIT(logged(engine, "stopping") == 1);
    write_scratch("go", "");
    EXPECT_CONTAINS(errors_of(finish_process(engine), 0), "answer forty-two");
    EXPECT_NUMBER(number_at(destination_status("export.in"), "depth"), 0);
}
