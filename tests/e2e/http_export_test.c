/* The HTTP binding of exports. */
#include "probe.pb-c.h"
#include "runtime/base/stream.h"
#include "tests/e2e/http.h"

#include <signal.h>
#include <sys/resource.h>

SUITE(http_export);

#define PROTOBUF_HEADER "-H", "Content-Type: application/x-protobuf"

typedef struct {
    process *engine;
    int port;
} site;

static site start_site(const char *more) {
    int port = free_port();
    const char *descriptor = text_of("listen: {http: 127.0.0.1:%d}\n"
                                     "propagate: [x-tenant]\n"
                                     "components:\n"
                                     "  a: {implementation: leaf, style: async, max_depth: 1000}\n"
                                     "  q: {implementation: announcer, references: {next: a}}\n"
                                     "  slow: {implementation: answerer, timeout: 300ms}\n"
                                     "exports:\n"
                                     "  in: {target: a, http: /jobs}\n"
                                     "  ask: {target: q, http: /v1/ask/, operations: [Ask]}\n"
                                     "  hurry: {target: slow, http: /hurry}\n%s",
                                     port, more);
    return (site){start_engine(descriptor), port};
}

static const char *url(site module, const char *path) {
    return text_of("http://127.0.0.1:%d%s", module.port, path);
}

static response post(site module, const char *path, const char *script) {
    return REQUEST(url(module, path), JSON_HEADER, "-d", job_line("", script));
}

static json_t *expect_problem(response got, int status, const char *detail) {
    cr_assert_eq(got.status, status, "%s%s", got.head, got.body);
    EXPECT_CONTAINS(got.head, "Content-Type: application/problem+json\r\n");
    json_t *problem = parse_json(got.body);
    EXPECT_NUMBER(number_at(problem, "status"), status);
    EXPECT_CONTAINS(text_at(problem, "detail"), detail);
    return problem;
}

static const char *packed_job(const char *script) {
    Probe__Job job = PROBE__JOB__INIT;
    job.script = (char *)script;
    return text_of("@%s", write_scratch_bytes("job", hop_arena_pack(test_arena(), &job.base)));
}

Test(http_export, http_export_speaks_json_and_protobuf) {
    site module = start_site("");
    response stored = post(module, "/jobs/Run", "await(go) say(posted)");
    EXPECT_NUMBER(stored.status, 202);
    kill_engine(module.engine);
    write_scratch("go", "");
    module.engine = start_engine(NULL);
    AWAIT(logged(module.engine, "said posted") == 1);
    EXPECT_CONTAINS(log_of(module.engine), text_at(parse_json(stored.body), "id"));

    response answered = post(module, "/v1/ask/Ask", "");
    EXPECT_NUMBER(answered.status, 200);
    EXPECT_TEXT(answered.body, "{\"note\":{\"text\":\"forty-two\"}}\n");
    const char *ask = url(module, "/v1/ask/Ask");
    EXPECT_TEXT(REQUEST(ask, PROTOBUF_HEADER, "--data-binary", packed_job("")).body,
                "\n\x0b\n\tforty-two");
    EXPECT_TEXT(REQUEST(ask, PROTOBUF_HEADER, "-H", "Accept: application/json", "--data-binary",
                        packed_job(""))
                    .body,
                answered.body);

    const json_t *fault = expect_problem(post(module, "/v1/ask/Ask", "fault(no)"), 422, "Refusal");
    EXPECT_TEXT(text_at(fault, "fault_type"), "probe.Refusal");
    EXPECT_TEXT(text_at(json_object_get(json_object_get(fault, "fault"), "note"), "text"), "no");
    expect_problem(post(module, "/v1/ask/Ask", "fail(out of ink)"), 500, "out of ink");
    expect_problem(post(module, "/hurry/Ask", "await(never)"), 500, "timeout of 300ms");

    response crashed = post(module, "/v1/ask/Ask", "segfault");
    expect_problem(crashed, 500, "SIGSEGV");
    EXPECT_LACKS(crashed.body, "mishaps.c");
    EXPECT_CONTAINS(log_of(module.engine), "mishaps.c");
    response unavailable = post(module, "/v1/ask/Ask", "needs(absent)");
    expect_problem(unavailable, 503, "it is down");
    EXPECT_CONTAINS(unavailable.head, "Retry-After: 1\r\n");
    EXPECT_NUMBER(number_at(module_status(), "failed"), 0);
    stop_engine(module.engine);
}

Test(http_export, bad_request_gets_its_status_and_names_the_cause) {
    site module = start_site("max_message_size: 100KiB\n");
    const char *run = url(module, "/jobs/Run");
    expect_problem(REQUEST(run, JSON_HEADER, "-d", "{\"scirpt\": \"\"}"), 400,
                   "no field \"scirpt\". Did you mean \"script\"?");
    expect_problem(REQUEST(run, JSON_HEADER, "-d", "{\"count\": \"many\"}"), 400,
                   "field \"count\"");
    expect_problem(REQUEST(run, JSON_HEADER, "-d", "{"), 400, "not JSON at column");
    expect_problem(REQUEST(run, PROTOBUF_HEADER, "-d", "\x0a\x01\xff"), 400, "field \"script\"");
    expect_problem(REQUEST(run, JSON_HEADER, "-H", "X-Name: \xff", "-d", "{}"), 400, "\"X-Name\"");
    expect_problem(post(module, "/jobs/Rnu", ""), 404, "/jobs/Run");
    expect_problem(post(module, "/v1/ask/AskPlainly", ""), 404, "there is nothing at");
    expect_problem(REQUEST(run, "-d", "{}"), 415, "application/json");

    response wrong_method = REQUEST(run);
    expect_problem(wrong_method, 405, "POST");
    EXPECT_CONTAINS(wrong_method.head, "Allow: POST\r\n");

    const char *large = text_of("@%s", write_scratch("large", repeated(" ", 200000)));
    expect_problem(REQUEST(run, JSON_HEADER, "--data-binary", large), 413, "100KiB");
    expect_problem(
        REQUEST(run, JSON_HEADER, "-H", "Transfer-Encoding: chunked", "--data-binary", large), 413,
        "100KiB");
    EXPECT_NUMBER(number_at(destination_status("export.in"), "completed"), 0);
    stop_engine(module.engine);
}

Test(http_export, full_module_says_when_to_come_back) {
    site module = start_site("");
    send_jobs("in", 2000, "", "await(go)");
    response refused = post(module, "/jobs/Run", "");
    expect_problem(refused, 503, "max_depth");
    EXPECT_CONTAINS(refused.head, "Retry-After: 1\r\n");
    expect_problem(post(module, "/v1/ask/Ask", ""), 503, "component.a is full");
}

static process *start_keyed(site module, const char *path, const char *script) {
    return start_request(WORDS(url(module, path), JSON_HEADER, "-H", "Idempotency-Key: order-7",
                               "-d", job_line("", script)));
}

static void expect_one_effect(site module, const char *path, const char *script, int status) {
    process *requests[8];
    for (size_t index = 0; index < HOP_COUNT(requests); index++)
        requests[index] = start_keyed(module, path, script);
    response first = finish_request(requests[0]);
    EXPECT_NUMBER(first.status, status);
    for (size_t index = 1; index < HOP_COUNT(requests); index++)
        EXPECT_TEXT(finish_request(requests[index]).body, first.body);
    wait_until_idle();
    EXPECT_NUMBER(logged(module.engine, "said once"), 1);

    kill_engine(module.engine);
    module.engine = start_engine(NULL);
    EXPECT_TEXT(finish_request(start_keyed(module, path, script)).body, first.body);
    expect_problem(finish_request(start_keyed(module, path, "say(other)")), 409, "another message");
    wait_until_idle();
    EXPECT_LACKS(stop_engine(module.engine), "said");
}

Test(http_export, idempotency_key_stores_once) {
    expect_one_effect(start_site(""), "/jobs/Run", "say(once)", 202);
    expect_one_effect(start_site(""), "/v1/ask/Ask", "nap(300) next(say(once))", 200);
}

Test(http_export, headers_travel_with_the_message) {
    site module = start_site("");
    const char *script = "header(x-other) header(authorization) next(header(x-tenant) reject)";
    REQUEST(url(module, "/v1/ask/Ask"), JSON_HEADER, "-H", "X-Tenant: north", "-H", "X-Other: 7",
            "-H", "Authorization: Basic c2VjcmV0", "-H", "traceparent: 00-ab", "-d",
            job_line("", script));
    output_of(
        TWOHOP("send", "in", "Run", job_line("", "header(x-other)"), "--header", "X-Other: 8"));
    output_of(
        TWOHOP("call", "ask", "Ask", job_line("", "header(x-other)"), "--header", "x-other=9"));
    wait_until_idle();

    const json_t *headers = json_object_get(only_event(), "headers");
    EXPECT_NUMBER(json_object_size(headers), 2);
    EXPECT_TEXT(text_at(headers, "traceparent"), "00-ab");
    const char *log = stop_engine(module.engine);
    EXPECT_CONTAINS(log, "header x-other is 7");
    EXPECT_CONTAINS(log, "header x-other is 8");
    EXPECT_CONTAINS(log, "header x-other is 9");
    EXPECT_CONTAINS(log, "header authorization is absent");
    EXPECT_CONTAINS(log, "header x-tenant is north");
}

/* There are more of them than the engine's limit on files lets it keep. */
Test(http_export, slow_clients_hold_up_nobody) {
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){256, usual.rlim_max});
    site module = start_site("");
    setrlimit(RLIMIT_NOFILE, &usual);
    signal(SIGPIPE, SIG_IGN);
    const char *half_a_body = "POST /jobs/Run HTTP/1.1\r\nHost: h\r\nContent-Length: 9999999\r\n"
                              "Content-Type: application/json\r\n\r\n{";
    const char *stalled[] = {"", "POST /jobs/Run HTTP/1.1\r\nHo", half_a_body};
    for (size_t index = 0; index < 300; index++)
        cr_assert(
            hop_stream_write_all(connect_to(module.port), hop_bytes_of_text(stalled[index % 3])));
    EXPECT_NUMBER(
        REQUEST(url(module, "/v1/ask/Ask"), JSON_HEADER, "-d", "{}", "--max-time", "20").status,
        200);
    stop_engine(module.engine);
}

static size_t threads_at_work(pid_t pid) {
    return count_of(output_of(run_shell("ps -L -o stat= -p %d | tail -n +2", pid)), "R");
}

Test(http_export, large_json_is_converted_beside_the_loop) {
    site module = start_site("");
    const char *large =
        text_of("{\"notes\": [%s{}], \"script\": \"say(large)\"}", repeated("{},", 500000));
    process *curl = start_request(WORDS(url(module, "/jobs/Run"), JSON_HEADER, "--data-binary",
                                        text_of("@%s", write_scratch("large", large))));
    AWAIT(threads_at_work(module.engine->pid) > 0);
    EXPECT_NUMBER(post(module, "/v1/ask/Ask", "say(small)").status, 200);
    EXPECT_NUMBER(finish_request(curl).status, 202);

    const char *words = repeated("long ", 10000);
    EXPECT_CONTAINS(post(module, "/v1/ask/Ask", text_of("fault(%s)", words)).body, words);
    wait_until_idle();
    EXPECT_CONTAINS(strstr(stop_engine(module.engine), "said small"), "said large");
}

Test(http_export, call_that_runs_at_a_stop_is_answered) {
    site module = start_site("");
    process *curl = start_request(
        WORDS(url(module, "/v1/ask/Ask"), JSON_HEADER, "-d", job_line("", "await(go)")));
    AWAIT(logged(module.engine, "ran ") == 1);
    kill(module.engine->pid, SIGTERM);
    AWAIT(logged(module.engine, "stopping") == 1);
    expect_problem(post(module, "/v1/ask/Ask", ""), 503, "stopping");
    write_scratch("go", "");
    EXPECT_NUMBER(finish_request(curl).status, 200);
    errors_of(finish_process(module.engine), 0);
}

static const json_t *member_at(const json_t *value, const char *const *names) {
    for (; *names != NULL; names++)
        value = json_object_get(value, *names);
    return value;
}

Test(http_export, openapi_describes_what_is_offered) {
    site module = start_site("");
    const json_t *document = parse_json(REQUEST(url(module, "/openapi.json")).body);
    const json_t *paths = json_object_get(document, "paths");
    EXPECT_NUMBER(json_object_size(paths), 4);
    cr_expect_not_null(member_at(paths, WORDS("/jobs/Run", "post", "responses", "202")));
    cr_expect_not_null(member_at(paths, WORDS("/v1/ask/Ask", "post", "responses", "422")));

    const json_t *schemas = member_at(document, WORDS("components", "schemas"));
    const json_t *job = member_at(schemas, WORDS("probe.Job", "properties"));
    EXPECT_TEXT(text_at(json_object_get(job, "big_number"), "type"), "string");
    EXPECT_TEXT(text_at(member_at(job, WORDS("tags", "additionalProperties")), "type"), "string");
    EXPECT_TEXT(text_at(member_at(job, WORDS("notes", "items")), "$ref"),
                "#/components/schemas/probe.Note");
    cr_expect_not_null(member_at(schemas, WORDS("probe.Note", "properties", "inner")));
    cr_expect_not_null(json_object_get(schemas, "probe.Refusal"));
    stop_engine(module.engine);
}
