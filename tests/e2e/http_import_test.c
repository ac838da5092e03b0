/* The HTTP binding of imports, against peers/api.py. */
#include "tests/e2e/http.h"

SUITE(http_import);

#define SECRET "s3cr3t-of-the-api"

static const char api_program[] = SOURCE_DIR "/tests/e2e/peers/api.py";

static process *await_api(process *api) {
    AWAIT(logged(api, "ready") > 0);
    return api;
}

static process *start_api(int port) {
    return await_api(start_process(WORDS(PYTHON, api_program, text_of("%d", port))));
}

/* A job's label becomes the path. `one_way_keys` and `ask_keys` are further keys. */
static process *start_module(const char *api_url, const char *one_way_keys, const char *ask_keys) {
    setenv("API_KEY", SECRET, 1);
    setenv("no_proxy", "*", 1);
    return start_engine(
        text_of("retry: {delay: 10ms, max_failed_deliveries: 3}\n"
                "max_message_size: 100KiB\n"
                "propagate: [tenant]\n"
                "components:\n"
                "  a: {implementation: relay, references: {next: jobs}}\n"
                "  q: {implementation: middleman, references: {query: oracle}}\n"
                "imports:\n"
                "  jobs: {service: probe.Step, http: '%s', operations: {Run: {path: '/{label}'}},\n"
                "         headers: {Authorization: 'Bearer ${API_KEY}'}, %s}\n"
                "  oracle:\n"
                "    service: probe.Query\n"
                "    http: %s/base/\n"
                "    headers: {Authorization: 'Bearer ${API_KEY}', X-Version: 1}\n"
                "    operations: {Ask: {%s}}\n"
                "exports: {in: {target: a}, ask: {target: q}}\n",
                api_url, one_way_keys, api_url, ask_keys));
}

static const char *url_of(int port) {
    return text_of("http://127.0.0.1:%d", port);
}

/* The requests whose path holds `part`, in order. */
static json_t *requests_to(const process *api, const char *part) {
    json_t *found = parse_json("[]");
    char *rest = read_whole(api->output_path);
    for (const char *line; (line = strsep(&rest, "\n")) != NULL && rest != NULL;)
        if (strstr(text_at(parse_json(line), "path"), part) != NULL)
            json_array_append(found, parse_json(line));
    return found;
}

static const char *header_of(const json_t *request, const char *name) {
    return text_at(json_object_get(request, "headers"), name);
}

static result ask(const char *label) {
    return TWOHOP("call", "ask", "Ask", job_line(label, "ask()"));
}

Test(http_import, http_import_calls_an_existing_api) {
    int port = free_port();
    process *api = start_api(port);
    process *engine = start_module(url_of(port), "",
                                   "method: put, path: '/v2/{big_number}/{label}', "
                                   "query: {n: '{count}', q: 'a {note.text}'}, "
                                   "headers: {X-Version: 2}, faults: {402: probe.Refusal}");
    const char *job = "{\"script\": \"ask()\", \"label\": \"a/../b?c d\", \"count\": 7, "
                      "\"big_number\": \"9007199254740993\", \"note\": {\"text\": \"&x=1\"}}";
    output_of(
        TWOHOP("call", "ask", "Ask", "--header", "Tenant: north", "--header", "Other: x", job));
    const json_t *request = json_array_get(requests_to(api, "/base"), 0);
    EXPECT_TEXT(text_at(request, "method"), "PUT");
    EXPECT_TEXT(text_at(request, "path"),
                "/base/v2/9007199254740993/a%2F..%2Fb%3Fc%20d?n=7&q=a%20%26x%3D1");
    EXPECT_NUMBER(number_at(parse_json(text_at(request, "body")), "count"), 7);
    EXPECT_TEXT(header_of(request, "authorization"), "Bearer " SECRET);
    EXPECT_TEXT(header_of(request, "x-version"), "2");
    EXPECT_TEXT(header_of(request, "tenant"), "north");
    cr_expect_null(json_object_get(json_object_get(request, "headers"), "other"));
    EXPECT_CONTAINS(log_of(engine), "answer from the api");

    result declined = ask("402");
    EXPECT_CONTAINS(errors_of(declined, 3), "fault probe.Refusal");
    EXPECT_CONTAINS(declined.output, "no, Bearer");
    EXPECT_TEXT(text_at(json_array_get(requests_to(api, "402"), 0), "path"), "/base/v2/0/402?n=0");
    EXPECT_CONTAINS(errors_of(ask(".."), 1), "field \"label\" is part of the path");
    EXPECT_CONTAINS(errors_of(ask("garbage"), 1), "a wrong body: not a probe.Answer");
    EXPECT_CONTAINS(errors_of(ask("huge"), 1), "max_message_size of 100KiB");

    const char *refused = errors_of(ask("401"), 1);
    EXPECT_CONTAINS(refused, "Ask of import \"oracle\": status 401");
    EXPECT_LACKS(refused, SECRET);
    EXPECT_LACKS(stop_engine(engine), SECRET);
}

/* Sends one message, and returns its requests once it has come to rest. */
static json_t *tries_of(const process *api, const char *mishap, size_t count) {
    send_job(mishap, "next()");
    wait_until_idle();
    json_t *tries = requests_to(api, mishap);
    cr_assert_eq(json_array_size(tries), count, "%s: %zu tries", mishap, json_array_size(tries));
    EXPECT_TEXT(header_of(json_array_get(tries, count - 1), "idempotency-key"),
                header_of(json_array_get(tries, 0), "idempotency-key"));
    return tries;
}

static void expect_event(const char *reason, const char *error) {
    const json_t *event = only_event();
    EXPECT_TEXT(text_at(event, "destination"), "import.jobs");
    EXPECT_TEXT(text_at(event, "reason"), reason);
    EXPECT_CONTAINS(text_at(event, "error"), error);
    output_of(TWOHOP("failed", "discard", "--all"));
}

Test(http_import, http_import_knows_what_to_retry) {
    int port = free_port();
    process *engine = start_module(url_of(port), "timeout: 2s", "");
    send_job("first", "next()");
    AWAIT(logged(engine, "no connection") >= 4);
    EXPECT_TEXT(text_at(destination_status("import.jobs"), "state"), "held");
    process *api = start_api(port);
    wait_until_idle();

    tries_of(api, "502-once", 2);
    tries_of(api, "503-once", 2);
    tries_of(api, "504-once", 2);
    const json_t *paced = tries_of(api, "429-once", 2);
    cr_expect_geq(number_at(json_array_get(paced, 1), "time_ms") -
                      number_at(json_array_get(paced, 0), "time_ms"),
                  1990);
    EXPECT_NUMBER(logged(engine, "attempt 1 failed"), 0);
    cr_expect_str_neq(header_of(json_array_get(paced, 0), "idempotency-key"),
                      header_of(json_array_get(requests_to(api, "first"), 0), "idempotency-key"));

    tries_of(api, "hang-once", 2);
    EXPECT_NUMBER(logged(engine, "attempt 1 failed (timeout"), 1);
    tries_of(api, "reset-once", 2);
    tries_of(api, "500", 3);
    expect_event("exception", "status 500");
    tries_of(api, "404", 1);
    expect_event("rejected", "status 404");
    EXPECT_LACKS(stop_engine(engine), SECRET);
}

Test(http_import, retried_caller_sends_the_same_key) {
    int port = free_port();
    process *api = start_api(port);
    setenv("no_proxy", "*", 1);
    start_engine(text_of("retry: {delay: 1ms}\n"
                         "propagate: [idempotency-key]\n"
                         "components: {a: {implementation: asker, references: {query: oracle}}}\n"
                         "imports:\n"
                         "  oracle: {service: probe.Query, http: '%s',\n"
                         "           operations: {Ask: {method: GET, path: '/{label}'}}}\n"
                         "exports: {in: {target: a}}\n",
                         url_of(port)));
    output_of(TWOHOP("send", "in", "Run", job_line("direct", "ask() ask() once(fail)"), "--header",
                     "Idempotency-Key: of-the-client"));
    send_job("400-once", "try(defer() wait) once(fail)");
    wait_until_idle();
    const json_t *direct = requests_to(api, "direct");
    cr_assert_eq(json_array_size(direct), 4);
    const char *first_key = header_of(json_array_get(direct, 0), "idempotency-key");
    cr_expect_str_neq(header_of(json_array_get(direct, 1), "idempotency-key"), first_key);
    EXPECT_TEXT(header_of(json_array_get(direct, 2), "idempotency-key"), first_key);
    EXPECT_TEXT(text_at(json_array_get(direct, 0), "body"), "");

    const json_t *queued = requests_to(api, "400-once");
    cr_assert_eq(json_array_size(queued), 2);
    cr_expect_null(json_object_get(json_object_get(json_array_get(queued, 0), "headers"),
                                   "twohop-request-key"));
    EXPECT_TEXT(header_of(json_array_get(queued, 1), "idempotency-key"),
                header_of(json_array_get(queued, 0), "idempotency-key"));

    const char *event = text_at(only_event(), "id");
    output_of(TWOHOP("failed", "edit", event, "--set", "count=2"));
    output_of(TWOHOP("failed", "resubmit", event, "--force"));
    wait_until_idle();
    cr_expect_str_neq(header_of(json_array_get(requests_to(api, "400-once"), 2), "idempotency-key"),
                      header_of(json_array_get(queued, 0), "idempotency-key"));
}

Test(http_import, certificate_is_checked) {
    make_certificate();
    int port = free_port();
    process *api = await_api(
        start_process(WORDS(PYTHON, api_program, text_of("%d", port), "tls.crt", "tls.key")));
    start_module(text_of("https://127.0.0.1:%d", port), "ca_file: tls.crt", "");
    tries_of(api, "trusted", 1);
    EXPECT_CONTAINS(errors_of(ask("distrusted"), 1), "no connection: SSL peer certificate");
}

Test(http_import, check_proves_the_mapping) {
    const char *mistakes =
        mistakes_of("components: {a: {implementation: leaf}}\n"
                    "imports:\n"
                    "  a: {service: probe.Step, zmq: 'tcp://127.0.0.1:1'}\n"
                    "  none: {service: probe.Step}\n"
                    "  lost: {service: probe.Stop, http: 'user:" SECRET "@host'}\n"
                    "  api:\n"
                    "    service: probe.Query\n"
                    "    http: https://api.example\n"
                    "    rate: often\n"
                    "    operations:\n"
                    "      Aks: {}\n"
                    "      Ask: {method: FETCH, path: '/{lable}', query: {n: '{notes}'}, faults: "
                    "{402: probe.Note}}\n");
    const char *const *parts =
        WORDS("\"a\" is the name of a component already", "export is missing", "needs one binding",
              "no service \"probe.Stop\"", "http takes a URL", "\"often\" is not a rate",
              "no operation \"Aks\"", "method cannot be \"FETCH\"", "Did you mean \"label\"?",
              "\"notes\" of probe.Job does not give one plain value",
              "does not declare the fault \"probe.Note\"");
    for (; *parts != NULL; parts++)
        EXPECT_CONTAINS(mistakes, *parts);
    EXPECT_LACKS(mistakes, SECRET);
}
