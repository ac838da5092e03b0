/* The test kit, through its public header alone. */
#include "probe.hop.h"
#include "tests/support/database.h"
#include "tests/support/descriptors.h"

#include <signal.h>
#include <twohop/testkit.h>

SUITE(testkit);

#define HOUR_MS (UINT64_C(3600) * 1000)
#define DELAY_MS 5000 /* That of the probe's timers. */
#define EXPORT_ASK "components: {q: {implementation: answerer}}\nexports: {ask: {target: q}}\n"
#define A_THEN_LINK                                                                                \
    "components: {a: {implementation: relay, references: {next: far}}}\n"                          \
    "imports: {far: {service: probe.Step, zmq: 'tcp://127.0.0.1:1', export: in}}\n" EXPORT_IN
#define A_ASKS_API                                                                                 \
    "components: {a: {implementation: asker, references: {query: api}}}\n"                         \
    "imports: {api: {service: probe.Query, http: 'http://127.0.0.1:1'}}\n" EXPORT_IN

/* The callback has no argument to bring it. */
static const char *last_mistake = "";

static void note_mistake(const char *text) {
    last_mistake = text_of("%s", text);
}

static void fail_for_mistake(const char *text) {
    cr_assert_fail("%s", text);
}

static void close_test(void *test) {
    hop_test_close(test);
}

static const char *descriptor_of(const char *text) {
    return write_scratch("module.yaml", text_of("module: probe\n%s", text));
}

static hop_test *open_with(const hop_test_options *options) {
    hop_test *test = hop_test_open(options);
    at_test_end(close_test, test);
    return test;
}

static hop_test *open_probe(const char *descriptor) {
    return open_with(
        HOP_TEST(.descriptor = descriptor_of(descriptor), .on_mistake = fail_for_mistake));
}

static const ProtobufCMessage *job(const char *script) {
    Probe__Job *made = hop_arena_message(test_arena(), &probe__job__descriptor);
    made->label = "K";
    made->script = (char *)script;
    return &made->base;
}

static const char *send_script(hop_test *test, const char *script) {
    return hop_test_send(test, "in", "Run", job(script), NULL);
}

static const char *script_of(const hop_test_message *message) {
    return ((const Probe__Job *)hop_test_message_payload(message, &probe__job__descriptor))->script;
}

static const ProtobufCMessage *answer_of(const char *text) {
    Probe__Answer *answer = hop_arena_message(test_arena(), &probe__answer__descriptor);
    answer->note = hop_arena_message(test_arena(), &probe__note__descriptor);
    answer->note->text = (char *)text;
    return &answer->base;
}

Test(testkit, testkit_runs_a_module_in_a_unit_test) {
    hop_test *test = open_probe(A_ASKS_Q("q", "style: sync"));
    int64_t began_ms = hop_test_now(test);
    hop_test_stub_answer(test, "q", "Ask", answer_of("stubbed"));
    hop_test_inject(test, "q", HOP_TEST_FAILURE(.times = 1, .error = "not yet"));

    send_script(test, "ask(say(real))");
    EXPECT_CONTAINS(hop_test_message_error(hop_test_queued(test, "export.in", 0)), "not yet");
    hop_test_advance(test, 799); /* Jitter takes up to a fifth off the delay. */
    EXPECT_NUMBER(hop_test_seen_count(test, "q"), 1);
    hop_test_advance(test, 201);
    EXPECT_NUMBER(hop_test_now(test) - began_ms, 1000);

    EXPECT_TEXT(script_of(hop_test_seen(test, "q", 1)), "say(real)");
    EXPECT_CONTAINS(hop_test_log(test), "info a: answer stubbed\n");
    EXPECT_NUMBER(hop_test_logged(test, "said real"), 0);
    EXPECT_NUMBER(hop_test_queued_count(test, "export.in"), 0);
}

Test(testkit, failed_event_can_be_read_and_resubmitted) {
    hop_test *test = open_probe(LONE_A(""));
    hop_test_inject(test, "a", HOP_TEST_FAILURE(.kind = HOP_TEST_REJECTION));
    const char *id = hop_test_send(test, "in", "Run", job("say(done)"),
                                   HOP_SEND(.headers = HOP_HEADERS("tenant", "north")));
    const hop_test_message *event = hop_test_failed(test, 0);
    EXPECT_TEXT(hop_test_message_id(event), id);
    EXPECT_TEXT(hop_test_message_operation(event), "Run");
    EXPECT_TEXT(hop_test_message_reason(event), "rejected");
    EXPECT_TEXT(hop_test_message_error(event), "an injected failure");
    EXPECT_TEXT(hop_test_message_header(event, "Tenant"), "north");
    EXPECT_NUMBER(hop_test_message_attempts(event), 1);
    EXPECT_TEXT(script_of(event), "say(done)");

    hop_test_inject(test, "a", NULL);
    hop_test_resubmit(test, id);
    EXPECT_NUMBER(hop_test_logged(test, "said done"), 1);
    EXPECT_NUMBER(hop_test_failed_count(test), 0);
}

Test(testkit, crash_and_timeout_cannot_be_caught) {
    hop_test *test = open_probe(A_THEN_B("style: sync"));
    hop_test_inject(test, "b", HOP_TEST_FAILURE(.kind = HOP_TEST_CRASH));
    send_script(test, "try(next())");
    hop_test_advance(test, HOUR_MS);
    hop_test_inject(test, "b", HOP_TEST_FAILURE(.kind = HOP_TEST_TIMEOUT));
    send_script(test, "try(next())");
    hop_test_advance(test, HOUR_MS);
    EXPECT_TEXT(hop_test_message_reason(hop_test_failed(test, 0)), "crash");
    EXPECT_TEXT(hop_test_message_reason(hop_test_failed(test, 1)), "timeout");
    EXPECT_NUMBER(hop_test_logged(test, "caught"), 0);

    hop_test_inject(test, "b", HOP_TEST_FAILURE(.kind = HOP_TEST_EXCEPTION));
    send_script(test, "try(next())");
    EXPECT_NUMBER(hop_test_logged(test, "caught an injected failure"), 1);
}

Test(testkit, failure_after_the_handler_runs_it_twice_and_sends_once) {
    hop_test *test = open_probe(A_THEN_B("style: async"));
    hop_test_inject(test, "a",
                    HOP_TEST_FAILURE(.kind = HOP_TEST_CRASH, .times = 1, .after_handler = true));
    send_script(test, "say(charged) next(say(shipped))");
    hop_test_advance(test, HOUR_MS);
    EXPECT_NUMBER(hop_test_logged(test, "said charged"), 2);
    EXPECT_NUMBER(hop_test_logged(test, "said shipped"), 1);
}

Test(testkit, link_is_a_stub_whose_outage_costs_no_attempt) {
    hop_test *test = open_probe(A_THEN_LINK);
    hop_test_inject(test, "far", HOP_TEST_FAILURE(.kind = HOP_TEST_OUTAGE, .times = 20));
    send_script(test, "tagged(abroad)");
    EXPECT_TEXT(hop_test_message_header(hop_test_queued(test, "import.far", 0), "tag"), "own");
    hop_test_advance(test, HOUR_MS);
    EXPECT_NUMBER(hop_test_seen_count(test, "far"), 21);
    EXPECT_TEXT(script_of(hop_test_seen(test, "far", 20)), "abroad");
    EXPECT_TEXT(hop_test_message_header(hop_test_seen(test, "far", 20), "tag"), "own");
    EXPECT_NUMBER(hop_test_queued_count(test, "import.far") + hop_test_failed_count(test), 0);
}

static hop_status echo(hop_ctx *ctx, const Probe__Job *question) {
    if (*question->script == '\0')
        return hop_reject(ctx, "nothing to echo");
    return probe_query_ask_reply(ctx, (const Probe__Answer *)answer_of(question->script));
}

static void expect_stub_to_answer(hop_test *test, const char *target) {
    hop_test_stub(test, target, NULL);
    send_script(test, "try(ask())");
    EXPECT_CONTAINS(hop_test_log(test), "has no answer to Ask. Give it one with");

    hop_test_stub(test, target, PROBE_QUERY_SERVICE(.ask = echo));
    send_script(test, "ask(hello) try(ask())");
    EXPECT_CONTAINS(hop_test_log(test), "answer hello");
    EXPECT_CONTAINS(hop_test_log(test), "nothing to echo");

    Probe__Refusal refusal = PROBE__REFUSAL__INIT;
    refusal.note = ((const Probe__Answer *)answer_of("never"))->note;
    hop_test_stub_answer(test, target, "Ask", &refusal.base);
    send_script(test, "try(ask(hello))");
    EXPECT_CONTAINS(hop_test_log(test), "never");
}

Test(testkit, stub_gives_answers_faults_and_exceptions) {
    expect_stub_to_answer(open_probe(A_ASKS_Q("q", "style: sync")), "q");
    expect_stub_to_answer(open_probe(A_ASKS_Q("q", "style: async")), "q");
    expect_stub_to_answer(open_probe(A_ASKS_API), "api");
}

Test(testkit, handlers_that_wait_get_their_answers) {
    hop_test *test = open_probe(A_ASKS_Q("q", "style: async"));
    hop_test_pause(test, "export.in");
    for (size_t count = 0; count < 50; count++)
        send_script(test, "defer() ask() wait");
    EXPECT_NUMBER(hop_test_queued_count(test, "export.in"), 50);
    hop_test_inject(test, "q", HOP_TEST_FAILURE(.times = 1));
    hop_test_resume(test, "export.in");
    EXPECT_NUMBER(hop_test_logged(test, "answer forty-two"), 100);
    EXPECT_NUMBER(hop_test_seen_count(test, "a"), 50);
}

Test(testkit, call_gives_an_answer_a_fault_or_an_error) {
    hop_test *test = open_probe(EXPORT_ASK);
    EXPECT_NUMBER(hop_test_call(test, "ask", "Ask", job(""), NULL), HOP_OK);
    const Probe__Answer *answer = hop_test_answer(test, &probe__answer__descriptor);
    EXPECT_TEXT(answer->note->text, "forty-two");
    EXPECT_NUMBER(hop_test_call(test, "ask", "Ask", job("fault(no)"), NULL), HOP_FAULT);
    cr_expect_null(hop_test_answer(test, &probe__answer__descriptor));
    cr_expect_not_null(hop_test_answer(test, &probe__refusal__descriptor));
    EXPECT_NUMBER(hop_test_call(test, "ask", "Ask", job("fail(oops)"), NULL), HOP_EXCEPTION);
    EXPECT_CONTAINS(hop_test_error(test), "oops");
}

Test(testkit, state_and_timers_outlast_a_restart) {
    hop_test *test = open_probe(LONE_FLOW("", ""));
    cr_expect_null(hop_test_state(test, "f", "K", &probe__memory__descriptor));
    hop_test_send(test, "in", "Begin", job("note(x) alarm(note(y))"), NULL);
    EXPECT_TEXT(hop_test_message_operation(hop_test_queued(test, "component.f", 0)), "Wake");
    hop_test_restart(test);
    hop_test_advance(test, DELAY_MS);
    const Probe__Memory *memory = hop_test_state(test, "f", "K", &probe__memory__descriptor);
    EXPECT_TEXT(memory->notes, "xy");
}

Test(testkit, messages_wait_for_an_open_unless_it_is_stubbed) {
    const char *gate =
        text_of("components: {a: {implementation: gate, properties: {key: '%s'}}}\n" EXPORT_IN,
                scratch_path("key"));
    hop_test *stubbed = open_probe(gate);
    hop_test_stub(stubbed, "a", NULL);
    send_script(stubbed, "");
    EXPECT_NUMBER(hop_test_seen_count(stubbed, "a"), 1);

    hop_test *test = open_probe(gate);
    send_script(test, "say(through)");
    hop_test_advance(test, HOUR_MS / 6);
    EXPECT_CONTAINS(hop_test_log(test), "the gate is locked");
    write_scratch("key", "");
    hop_test_advance(test, HOUR_MS / 6);
    EXPECT_NUMBER(hop_test_logged(test, "said through"), 1);
}

Test(testkit, full_module_refuses_a_send) {
    hop_test *test = open_probe(LONE_A("style: async, max_depth: 1"));
    hop_test_pause(test, "component.a");
    size_t count = 0;
    while (count < 10000 && send_script(test, "") != NULL)
        count++;
    cr_expect_lt(count, 10000);
    EXPECT_CONTAINS(hop_test_error(test), "component.a");
}

Test(testkit, database_is_reached_only_if_the_test_says_so) {
    const char *url = database_start(WORDS(PREPARED_TRANSACTIONS))->url;
    run_sql(url, "create table rows (text text)");
    const char *descriptor = text_of("databases: {one: '%s'}\n" LONE_A(""), url);
    hop_test *shy = open_probe(descriptor);
    send_script(shy, "row(one 1)");
    EXPECT_CONTAINS(hop_test_log(shy), ".uses_databases");

    hop_test *test =
        open_with(HOP_TEST(.descriptor = descriptor_of(descriptor), .uses_databases = true));
    hop_test_inject(test, "a",
                    HOP_TEST_FAILURE(.kind = HOP_TEST_CRASH, .times = 1, .after_handler = true));
    send_script(test, "row(one 2)");
    hop_test_advance(test, HOUR_MS);
    EXPECT_TEXT(run_sql(url, "select string_agg(text, ' ') from rows"), "K2");
    EXPECT_NUMBER(hop_test_queued_count(test, "component.a"), 0);
}

#define EXPECT_MISTAKE(call, part)                                                                 \
    (last_mistake = "", (void)(call), EXPECT_CONTAINS(last_mistake, part))

Test(testkit, mistakes_say_what_is_wrong) {
    const char *wrong = descriptor_of(A_ASKS_Q("qq", ""));
    cr_expect_null(hop_test_open(HOP_TEST(.descriptor = wrong, .on_mistake = note_mistake)));
    EXPECT_CONTAINS(last_mistake, "module.yaml:3:");

    hop_test *test = open_with(
        HOP_TEST(.descriptor = descriptor_of(A_ASKS_Q("q", "")), .on_mistake = note_mistake));
    send_script(test, "");
    EXPECT_MISTAKE(hop_test_send(test, "inn", "Run", job(""), NULL), "Its exports are: in");
    EXPECT_MISTAKE(hop_test_send(test, "in", "Ran", job(""), NULL), "Run");
    EXPECT_MISTAKE(hop_test_send(test, "in", "Run", answer_of(""), NULL), "takes a probe.Job");
    EXPECT_MISTAKE(hop_test_send(test, "in", "Run", NULL, NULL), "INIT");
    EXPECT_MISTAKE(hop_test_seen_count(test, "nobody"), "Choose from: a, q");
    EXPECT_MISTAKE(hop_test_queued_count(test, "component.z"), "component.z");
    EXPECT_MISTAKE(hop_test_failed(test, 0), "has 0 in all");
    EXPECT_MISTAKE(hop_test_state(test, "a", "K", &probe__memory__descriptor), "has instances");
    EXPECT_MISTAKE(hop_test_stub(test, "a", PROBE_QUERY_SERVICE(.ask = echo)), "is a probe.Step");
    EXPECT_MISTAKE(hop_test_stub_answer(test, "q", "Ask", job("")), "with a probe.Answer");
    EXPECT_MISTAKE(hop_test_stub_answer(test, "a", "Run", job("")), "one-way");
    EXPECT_MISTAKE(hop_test_inject(test, "q", HOP_TEST_FAILURE(.operation = "Aks")), "Ask");
    EXPECT_MISTAKE(hop_test_resubmit(test, "nonsense"), "nonsense");
    EXPECT_MISTAKE(hop_test_advance(test, UINT64_MAX), "100 years");
    EXPECT_MISTAKE(hop_test_message_payload(hop_test_seen(test, "a", 0), &probe__note__descriptor),
                   "this is a probe.Job");
}

Test(testkit, mistake_aborts_by_default, .signal = SIGABRT) {
    hop_test_close(hop_test_open(HOP_TEST(.descriptor = "/dev/null")));
}

Test(testkit, samples_pass_their_own_tests) {
    for (const char *const *sample = WORDS("credit-service", "credit-decisions", "loan-approval");
         *sample != NULL; sample++)
        output_of(run_shell(
            "ctest --no-tests=error --output-on-failure --test-dir " SAMPLES_DIR "/%s", *sample));
}
