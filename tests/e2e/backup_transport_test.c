/* The backup of an import, between real servers and modules. */
#include "runtime/base/text.h"
#include "tests/support/module.h"

#include <stdlib.h>
#include <unistd.h>

SUITE(backup_transport);

static process *start_peer(const char *name, const char *const *arguments) {
    const char *program = text_of(SOURCE_DIR "/tests/e2e/peers/%s.py", name);
    return start_process(WORDS(PYTHON, program, arguments[0], arguments[1]));
}

static process *start_api(int port) {
    setenv("no_proxy", "*", 1);
    process *api = start_peer("api", WORDS(text_of("%d", port)));
    AWAIT(logged(api, "ready") > 0);
    return api;
}

static size_t requests_to(const process *api, const char *path) {
    return count_of(read_whole(api->output_path), text_of("\"path\": \"%s\"", path));
}

/* With one worker, a request is answered only if it passes the handler that waits for it. */
static process *start_with_two_apis(int main_port, int spare_port) {
    return start_engine(text_of(
        "retry: {delay: 10ms, max_failed_deliveries: 3}\n"
        "workers: {max: 1}\n"
        "components:\n"
        "  a: {implementation: relay, references: {next: jobs}}\n"
        "  b: {implementation: asker, references: {query: oracle}}\n"
        "imports:\n"
        "  jobs: {service: probe.Step, http: &main 'http://127.0.0.1:%d', backup: spare_jobs,\n"
        "         operations: {Run: {path: '/{label}'}}}\n"
        "  spare_jobs: {service: probe.Step, http: &spare 'http://127.0.0.1:%d'}\n"
        "  oracle: {service: probe.Query, http: *main, backup: spare_oracle,\n"
        "           operations: {Ask: {path: /500}}}\n"
        "  spare_oracle: {service: probe.Query, http: *spare}\n"
        "exports: {in: {target: a}, asking: {target: b}, ask: {target: oracle}}\n",
        main_port, spare_port));
}

Test(backup_transport, backup_transport_takes_over) {
    int main_port = free_port();
    int spare_port = free_port();
    process *primary = start_api(main_port);
    process *spare = start_api(spare_port);
    process *engine = start_with_two_apis(main_port, spare_port);
    send_job("500", "next()");
    wait_until_idle();
    EXPECT_NUMBER(requests_to(primary, "/500"), 3);
    EXPECT_NUMBER(requests_to(spare, "/Run"), 1);

    kill_engine(primary);
    send_jobs("in", 20, "fine", "next()");
    wait_until_idle();
    EXPECT_NUMBER(requests_to(spare, "/Run"), 21);

    primary = start_api(main_port);
    while (!hop_text_equals(text_at(destination_status("import.jobs"), "state"), "active"))
        send_job("fine", "next()");
    send_job("back", "next()");
    wait_until_idle();
    EXPECT_NUMBER(requests_to(primary, "/back"), 1);
    EXPECT_NUMBER(number_at(module_status(), "failed"), 0);
    stop_engine(engine);
    output_of(TWOHOP("verify"));

    EXPECT_CONTAINS(mistakes_of("components: {a: {implementation: leaf}}\n"
                                "imports:\n"
                                "  spare: &api {service: probe.Step, http: 'http://127.0.0.1:1'}\n"
                                "  main: {<<: *api, backup: spare, exception_destination: none}\n"),
                    "backup: import.main keeps order");
}

Test(backup_transport, backup_answers_requests_and_callbacks) {
    int main_port = free_port();
    int spare_port = free_port();
    process *primary = start_api(main_port);
    start_api(spare_port);
    process *engine = start_with_two_apis(main_port, spare_port);
    send_jobs("asking", 1, "", "ask() defer() wait call_back()");
    wait_until_idle();
    EXPECT_NUMBER(logged(engine, "answer from the api"), 2);
    EXPECT_NUMBER(logged(engine, "called back with from the api"), 1);
    EXPECT_CONTAINS(output_of(TWOHOP("call", "ask", "Ask", "{}")), "from the api");
    EXPECT_NUMBER(requests_to(primary, "/500"), 4 * 3);

    kill_engine(primary);
    send_jobs("asking", 1, "", "ask() ask()");
    wait_until_idle();
    EXPECT_NUMBER(logged(engine, "answer from the api"), 4);
    EXPECT_LACKS(stop_engine(engine), "export.asking#2");
    output_of(TWOHOP("verify"));
}

static process *start_linked(int link_port, int spare_port, int retry_count) {
    return start_engine(text_of(
        "components: {a: {implementation: relay, references: {next: far}}}\n"
        "imports:\n"
        "  far: {service: probe.Step, zmq: 'tcp://127.0.0.1:%d', export: in, backup: spare,\n"
        "        retry: {delay: 10ms, factor: 1, max_failed_deliveries: %d}}\n"
        "  spare: {service: probe.Step, http: 'http://127.0.0.1:%d'}\n"
        "exports: {in: {target: a}}\n",
        link_port, retry_count, spare_port));
}

static process *start_receiver(int port) {
    return start_remote(text_of("listen: {zmq: 'tcp://127.0.0.1:%d'}\n"
                                "components: {z: {implementation: leaf}}\n"
                                "exports: {in: {target: z}}\n",
                                port));
}

Test(backup_transport, backup_takes_over_from_a_silent_link) {
    int link_port = free_port();
    int spare_port = free_port();
    process *spare = start_api(spare_port);
    process *receiver = start_receiver(link_port);
    process *sender = start_linked(link_port, spare_port, 3);
    send_job("first", "next()");
    AWAIT(logged(receiver, "ran first") == 1);
    stop_engine(receiver);
    send_jobs("in", 50, "second", "next()");
    wait_until_idle();
    EXPECT_NUMBER(requests_to(spare, "/Run"), 50);

    receiver = start_remote(NULL);
    while (logged(receiver, "ran third") == 0)
        send_job("third", "next()");
    wait_until_idle();
    EXPECT_NUMBER(logged(receiver, "ran second"), 0);
    EXPECT_TEXT(text_at(destination_status("import.far"), "state"), "active");
    stop_engine(sender);
    output_of(TWOHOP("verify"));
}

Test(backup_transport, link_that_returns_in_time_still_delivers_once) {
    int near_port = free_port();
    int far_port = free_port();
    const char *const *ports = WORDS(text_of("%d", near_port), text_of("%d", far_port));
    process *receiver = start_receiver(far_port);
    process *relay = start_peer("relay", ports);
    process *sender = start_linked(near_port, free_port(), 1000000);
    send_job("first", "next()");
    wait_until_idle();

    write_scratch("mute", "");
    send_job("unconfirmed", "next()");
    AWAIT(logged(receiver, "ran unconfirmed") == 1 && logged(sender, "at no attempt's cost") > 0);
    kill_engine(relay);
    unlink(scratch_path("mute"));
    start_peer("relay", ports);
    wait_until_idle();
    output_of(TWOHOP("wait", "--idle", "--data", "remote"));
    EXPECT_NUMBER(logged(receiver, "ran unconfirmed"), 1);
}
