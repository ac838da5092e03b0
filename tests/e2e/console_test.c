/* The console's server: who may ask, and what machines get from it. */
#include "tests/e2e/http.h"
#include "tests/support/descriptors.h"

#include <signal.h>

SUITE(console);

#define STATUS "{\"get_status\": {}}"
#define PAUSE "{\"pause\": {\"all\": true}, \"who\": \"somebody else\"}"

static int console_port;

static process *start_console(const char *descriptor) {
    console_port = free_port();
    return start_engine(
        text_of("listen: {console: '127.0.0.1:%d', console_hosts: [ops.example]}\n%s", console_port,
                descriptor));
}

static const char *url(const char *path) {
    return text_of("http://127.0.0.1:%d%s", console_port, path);
}

static const char *bearer_of(result console) {
    return text_of("Authorization: Bearer %s", text_at(parse_json(output_of(console)), "token"));
}

static response post(const char *json, const char *bearer, const char *header) {
    return REQUEST(url("/api/admin"), "-d", json, "-H", bearer, "-H", header);
}

#define NO_HEADER "X-Nothing: 1"

Test(console, console_needs_its_token) {
    process *engine = start_console(A_AND_VAULT(""));
    const char *bearer = bearer_of(TWOHOP("console", "--json"));
    EXPECT_NUMBER(post(STATUS, NO_HEADER, NO_HEADER).status, 401);
    EXPECT_NUMBER(post(STATUS, "Authorization: Bearer ", NO_HEADER).status, 401);
    EXPECT_NUMBER(post(STATUS, text_of("%s0", bearer), NO_HEADER).status, 401);
    EXPECT_NUMBER(post(PAUSE, bearer, "Origin: http://other.example").status, 403);
    EXPECT_NUMBER(post(PAUSE, bearer, "Origin: null").status, 403);
    EXPECT_NUMBER(post(PAUSE, bearer, "Sec-Fetch-Site: cross-site").status, 403);
    EXPECT_NUMBER(post(PAUSE, bearer, "Host: other.example").status, 403);
    EXPECT_NUMBER(post(PAUSE, bearer, "Host: 127.0.0.1.other.example").status, 403);
    EXPECT_NUMBER(REQUEST(url("/"), "-H", "Host: other.example").status, 403);
    EXPECT_NUMBER(REQUEST(url("/metrics"), "-H", "Host: other.example").status, 403);

    const char *reader = bearer_of(TWOHOP("console", "--read-only", "--json"));
    EXPECT_CONTAINS(post(STATUS, reader, "Host: OPS.example:443").body, "\"module\":\"probe\"");
    EXPECT_NUMBER(post(PAUSE, reader, NO_HEADER).status, 403);
    EXPECT_NUMBER(
        post("{\"show_event\": {\"id\": \"x\", \"reveal\": true}}", reader, NO_HEADER).status, 403);
    EXPECT_CONTAINS(
        post("{\"list_events\": {\"search\": {\"where\": \"pin = '1'\"}}}", reader, NO_HEADER).body,
        "can only look");
    EXPECT_TEXT(output_of(TWOHOP("audit")), "");

    EXPECT_NUMBER(post(PAUSE, bearer, text_of("Origin: %s", url(""))).status, 200);
    EXPECT_TEXT(text_at(parse_json(output_of(TWOHOP("audit", "--json"))), "who"),
                "console at 127.0.0.1");
    EXPECT_LACKS(stop_engine(engine), strrchr(bearer, ' ') + 1);
}

Test(console, token_is_private_and_lasts_until_it_is_deleted) {
    process *engine = start_console(LONE_A(""));
    const char *address = output_of(TWOHOP("console"));
    EXPECT_CONTAINS(address, url("/#token="));
    EXPECT_TEXT(output_of(run_shell("stat -c %%a .twohop/console-token*")), "600\n600\n");
    stop_engine(engine);
    EXPECT_CONTAINS(errors_of(TWOHOP("console"), 1), "is not running");

    engine = start_engine(NULL);
    EXPECT_TEXT(output_of(TWOHOP("console")), address);
    stop_engine(engine);
    output_of(run_shell("rm .twohop/console-token"));
    engine = start_engine(NULL);
    cr_expect_str_neq(output_of(TWOHOP("console")), address);
    stop_engine(engine);
}

Test(console, wrong_request_gets_a_clear_answer) {
    process *engine = start_console(LONE_A(""));
    const char *bearer = bearer_of(TWOHOP("console", "--json"));
    EXPECT_NUMBER(post("{", bearer, NO_HEADER).status, 400);
    EXPECT_CONTAINS(post("{}", bearer, NO_HEADER).body, "does not know this request");
    EXPECT_CONTAINS(post("{\"act\": {}}", bearer, NO_HEADER).body, "makes no sense");
    EXPECT_CONTAINS(post("{\"start_batch\": {\"order\": {\"action\": 2}}}", bearer, NO_HEADER).body,
                    "takes a search");
    write_scratch("large", repeated(" ", 2000000));
    EXPECT_NUMBER(post("@large", bearer, NO_HEADER).status, 413);
    EXPECT_NUMBER(REQUEST(url("/api/admin")).status, 405);
    EXPECT_NUMBER(REQUEST(url("/../store.mdb"), "--path-as-is").status, 404);
    EXPECT_CONTAINS(REQUEST(url("/failed/anything")).head,
                    "Content-Security-Policy: default-src 'none'");
    stop_engine(engine);
}

/* Like a browser, this client reads nothing until it has sent all. */
Test(console, refusal_reaches_a_client_that_is_still_sending) {
    start_console(LONE_A(""));
    write_scratch("post.py", "import http.client, sys, urllib.parse\n"
                             "url = urllib.parse.urlsplit(sys.argv[1])\n"
                             "connection = http.client.HTTPConnection(url.netloc)\n"
                             "connection.request('POST', url.path, b' ' * 8000000)\n"
                             "print(connection.getresponse().status)\n");
    EXPECT_TEXT(output_of(run_shell(PYTHON " post.py %s", url("/api/admin"))), "401\n");
}

Test(console, metrics_suit_prometheus) {
    process *engine = start_console("retry: {max_failed_deliveries: 1}\n" A_THEN_B("style: async"));
    send_jobs("in", 3, "", "");
    send_job("", "segfault");
    send_job("", "next(needs(absent))");
    AWAIT(logged(engine, "held, at no") > 0 && number_at(module_status(), "failed") == 1 &&
          number_at(destination_status("export.in"), "depth") == 0);

    const char *metrics = REQUEST(url("/metrics")).body;
    write_scratch("metrics", metrics);
    output_of(run_shell("promtool check metrics <metrics"));
    const char *const samples[] = {
        "twohop_failed_events{module=\"probe\"} 1\n",
        "twohop_component_failed_events{module=\"probe\",component=\"a\"} 1\n",
        "twohop_depth{module=\"probe\",destination=\"component.b\"} 1\n",
        "twohop_oldest_age_seconds{module=\"probe\",destination=\"export.in\"} 0\n",
        "twohop_held{module=\"probe\",destination=\"component.b\"} 1\n",
        "twohop_holds_total{module=\"probe\",destination=\"component.b\"} 1\n",
        "twohop_completed_total{module=\"probe\",destination=\"export.in\"} 4\n",
        "twohop_crashes_total{module=\"probe\",destination=\"export.in\"} 1\n",
        "twohop_delivery_duration_seconds_count{module=\"probe\",destination=\"export.in\"} 4\n",
    };
    for (size_t index = 0; index < HOP_COUNT(samples); index++)
        EXPECT_CONTAINS(metrics, samples[index]);
    EXPECT_NUMBER(REQUEST(url("/healthz")).status, 200);
    EXPECT_NUMBER(REQUEST(url("/readyz")).status, 200);
    stop_engine(engine);
}

Test(console, metrics_count_instances) {
    process *engine = start_console(LONE_FLOW("", ""));
    output_of(TWOHOP("instances", "break", "f", "B"));
    output_of(TWOHOP("send", "in", "Begin", "{\"label\": \"A\"}"));
    output_of(TWOHOP("send", "in", "Begin", "{\"label\": \"B\"}", "--repeat", "3"));
    wait_until_idle();

    const char *metrics = REQUEST(url("/metrics")).body;
    const char *labels = "{module=\"probe\",destination=\"component.f\"}";
    EXPECT_CONTAINS(metrics, text_of("twohop_instances%s 2\n", labels));
    EXPECT_CONTAINS(metrics, text_of("twohop_stopped_instances%s 1\n", labels));
    EXPECT_CONTAINS(metrics, text_of("twohop_awaiting_order%s 3\n", labels));
    stop_engine(engine);
}

Test(console, module_that_drains_is_alive_but_not_ready) {
    process *engine = start_console(LONE_A(""));
    send_job("slow", "await(go)");
    AWAIT(logged(engine, "ran slow") > 0);
    kill(engine->pid, SIGTERM);
    AWAIT(REQUEST(url("/readyz")).status == 503);
    EXPECT_NUMBER(REQUEST(url("/healthz")).status, 200);
    write_scratch("go", "");
    output_of(finish_process(engine));
}
