/* Taking up a new build, and holding it against what is stored. */
#include "runtime/base/text.h"
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

SUITE(reload);

#define BUILDS BUILD_DIR "/tests/e2e/evolving"
#define EVOLVING                                                                                   \
    "module: evolving\n"                                                                           \
    "workers: {max_deliveries: 2}\n"                                                               \
    "components:\n"                                                                                \
    "  clerk: {style: async}\n"                                                                    \
    "  keeper: {key: id, instance: {starts: [Place]}}\n"                                           \
    "exports: {orders: {target: clerk}, accounts: {target: keeper}}\n"

/* `cp` writes into the file that is there. */
static void install(const char *build) {
    output_of(run_shell("cp " BUILDS "/lib%s.so libevolving.so", build));
}

static process *start_first_build(void) {
    output_of(run_shell("cp " BUILDS "/libgreeting.so ."));
    install("first");
    write_scratch("module.yaml", EVOLVING);
    return start_engine(NULL);
}

static void place_five(const char *id) {
    output_of(TWOHOP("send", "orders", "Place", text_of("{\"id\": \"%s\"}", id), "--repeat", "5"));
    wait_until_idle();
}

/* ---- Reloading */

static const char *loaded_module(const char *style, int port) {
    return text_of("listen: {http: '127.0.0.1:%d'}\n"
                   "components:\n"
                   "  a: {implementation: relay, style: %s, references: {next: done}}\n"
                   "  q: {implementation: answerer}\n"
                   "queues: {done: {service: probe.Step}}\n"
                   "exports: {in: {target: a, http: /in}, ask: {target: q, http: /ask}}\n",
                   port, style);
}

/* Prints how often it has run the command, once the file `enough` exists. */
static process *start_repeating(const char *command) {
    const char *script = text_of("count=0; until [ -e enough ]; do %s >/dev/null || exit; "
                                 "count=$((count + 1)); done; echo $count",
                                 command);
    return start_process(WORDS("sh", "-c", script));
}

static int64_t count_of_runs(process *repeating) {
    return strtol(output_of(finish_process(repeating)), NULL, 10);
}

static void reload_under_load(void) {
    int port = free_port();
    process *engine = start_engine(loaded_module("any", port));
    process *sender = start_repeating(TWOHOP_COMMAND " send in Run {} --repeat 200 --window 8");
    process *caller = start_repeating(TWOHOP_COMMAND " call ask Ask '{\"script\": \"nap(20)\"}'");
    process *poster = start_repeating(text_of("curl -fsS --fail-early --noproxy '*' --json {} "
                                              "'http://127.0.0.1:%d/in/Run?[1-50]'",
                                              port));
    for (int round = 0; round < 4; round++) {
        size_t run_count = logged(engine, "ran ");
        AWAIT(logged(engine, "ran ") > run_count + 100);
        write_descriptor(loaded_module(round % 2 == 0 ? "async" : "any", port));
        output_of(TWOHOP("reload"));
    }
    write_scratch("enough", "");
    int64_t sent_count = 200 * count_of_runs(sender) + 50 * count_of_runs(poster);
    int64_t call_count = count_of_runs(caller);
    wait_until_idle();
    const char *log = stop_engine(engine);
    EXPECT_NUMBER(count_of(log, "export.in#1\n") + count_of(log, "component.a#1\n"), sent_count);
    EXPECT_NUMBER(count_of(log, "ran "), sent_count + call_count);
    cr_expect_gt(count_of(log, "component.a#1\n"), 0);
    output_of(run_shell("rm -r .twohop"));
}

static void expect_refusal(const char *part) {
    const char *refusal = errors_of(TWOHOP("reload"), 1);
    EXPECT_CONTAINS(refusal, part);
    EXPECT_CONTAINS(refusal, "goes on as it was");
}

Test(reload, reload_loses_nothing) {
    reload_under_load();

    process *engine = start_first_build();
    place_five("a");
    write_scratch("libevolving.so", "half a file");
    expect_refusal("module.yaml:1:9: the library does not load");
    install("mended");
    write_scratch("module.yaml", EVOLVING "retry: {delay: soon}\n");
    expect_refusal("module.yaml:7:");
    write_scratch("module.yaml", EVOLVING "listen: {console: '127.0.0.1:1'}\n");
    expect_refusal("listen.console has changed, which needs a restart");
    place_five("b");

    write_scratch("module.yaml", EVOLVING);
    EXPECT_CONTAINS(output_of(TWOHOP("reload", "--json")), "\"reloaded\":true");
    place_five("c");
    EXPECT_NUMBER(count_of(output_of(TWOHOP("audit")), "reload"), 4);
    const char *log = stop_engine(engine);
    EXPECT_NUMBER(count_of(log, "hello from first to b"), 5);
    EXPECT_NUMBER(count_of(log, "hello from mended to c"), 5);
    EXPECT_LACKS(log, "failed");
    EXPECT_CONTAINS(errors_of(TWOHOP("reload"), 1), "is not running");
}

Test(reload, call_that_comes_meanwhile_meets_the_new_build) {
    int port = free_port();
    process *engine = start_engine(loaded_module("async", port));
    int connection = connect_to(port);
    send_job("slow", "await(go)");
    AWAIT(logged(engine, "ran slow") == 1);
    process *reload = start_process(WORDS(TWOHOP_COMMAND, "reload"));
    AWAIT(logged(engine, "the new build is sound") == 1);
    dprintf(connection, "POST /ask/Ask HTTP/1.1\r\nHost: 127.0.0.1\r\n"
                        "Content-Type: application/json\r\nContent-Length: 2\r\n\r\n{}");
    write_scratch("go", "");
    char head[64] = {0};
    recv(connection, head, sizeof head - 1, 0);
    EXPECT_CONTAINS(head, "HTTP/1.1 200");
    output_of(finish_process(reload));
}

Test(reload, delivery_that_outlasts_the_grace_runs_again_uncharged) {
    process *engine = start_engine("shutdown_grace: 100ms\n" LONE_A("style: async"));
    send_job("slow", "once(await())");
    AWAIT(logged(engine, "ran slow") == 1);
    output_of(TWOHOP("reload"));
    wait_until_idle();
    EXPECT_NUMBER(logged(engine, "ran slow component.a#1*"), 1);
}

#define FLOW(name, keys)                                                                           \
    "  " name ": {implementation: flow, references: {self: " name "}, " FLOW_KEY ",\n"             \
    "      instance: {starts: [Begin]}" keys "}\n"

Test(reload, build_that_fails_only_at_its_start_gives_way_to_the_former) {
    process *engine = start_engine("components:\n" FLOW("f", "")
                                       FLOW("g", "") "exports: {f: {target: f}, g: {target: g}}\n");
    output_of(TWOHOP("send", "f", "Begin", job_line("key", "")));
    output_of(TWOHOP("send", "g", "Begin", job_line("key", "")));
    wait_until_idle();
    write_descriptor(
        "components:\n" FLOW("f", ", renamed_from: [g]") "exports: {f: {target: f}}\n");
    expect_refusal("renamed_from would merge");
    output_of(TWOHOP("send", "g", "Go", job_line("key", "say(still here)")));
    AWAIT(logged(engine, "said still here") == 1);
}

Test(reload, link_that_leads_nowhere_is_refused_before_the_store_changes) {
    start_engine(LONE_A("") "queues: {spare: {service: probe.Step}}\n");
    output_of(TWOHOP("send", "queue.spare", "Run", "{}"));
    const char *hosts[] = {"*", "the bureau", "<bureau>", "user@bureau", "-bureau"};
    for (size_t index = 0; index < HOP_COUNT(hosts); index++) {
        write_descriptor(text_of(
            LONE_A("") "imports: {far: {service: probe.Step, zmq: 'tcp://%s:1', export: in}}\n",
            hosts[index]));
        expect_refusal("names no host to connect to");
    }
    EXPECT_NUMBER(number_at(destination_status("queue.spare"), "depth"), 1);
}

Test(reload, stop_during_a_reload_is_orderly) {
    process *engine = start_engine(LONE_A("style: async"));
    send_job("slow", "await(go)");
    AWAIT(logged(engine, "ran slow") == 1);
    process *reload = start_process(WORDS(TWOHOP_COMMAND, "reload"));
    AWAIT(hop_text_equals(text_at(destination_status("component.a"), "state"), "stopping"));
    kill(engine->pid, SIGTERM);
    AWAIT(logged(engine, "stopping") == 1);
    write_scratch("go", "");
    EXPECT_LACKS(errors_of(finish_process(engine), 0), "the new build is running");
    EXPECT_CONTAINS(errors_of(finish_process(reload), 1), "is not running");
    EXPECT_NUMBER(number_at(destination_status("component.a"), "completed"), 1);
}

Test(reload, service_manager_hears_of_readiness_and_the_stop) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", scratch_path("manager"));
    int manager = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    cr_assert_eq(bind(manager, (struct sockaddr *)&address, sizeof address), 0);
    setenv("NOTIFY_SOCKET", address.sun_path, true);
    stop_engine(start_engine(LONE_A("")));
    const char *wanted[] = {"READY=1\n", "STOPPING=1"};
    for (size_t index = 0; index < HOP_COUNT(wanted); index++) {
        char state[64] = {0};
        recv(manager, state, sizeof state - 1, MSG_DONTWAIT);
        EXPECT_CONTAINS(state, wanted[index]);
    }
    close(manager);
}

/* ---- What is stored */

static void store_orders(void) {
    output_of(
        TWOHOP("send", "accounts", "Place", "{\"id\": \"rich\", \"price\": {\"amount\": \"9\"}}"));
    output_of(TWOHOP("send", "accounts", "Place", "{\"id\": \"poor\"}"));
    wait_until_idle();
    output_of(TWOHOP("pause", "component.clerk"));
    output_of(TWOHOP("send", "orders", "Place", "{\"id\": \"fits\", \"count\": -3}"));
    output_of(
        TWOHOP("send", "orders", "Place", "{\"price\": {\"amount\": \"9\"}}", "--repeat", "2"));
    output_of(TWOHOP("send", "orders", "Cancel", "{}", "--delay", "1h"));
    AWAIT(number_at(destination_status("component.clerk"), "depth") == 3);
}

static void expect_misfits(result refused) {
    const char *findings = errors_of(refused, 1);
    EXPECT_CONTAINS(findings,
                    "component.clerk has 2 waiting messages that the new build cannot "
                    "read: field evolving.Price.amount has changed from string to uint32");
    EXPECT_CONTAINS(findings, "evolving.Orders no longer has the operation Cancel");
    EXPECT_CONTAINS(findings, "component.keeper has 1 instance that the new build cannot read: "
                              "field evolving.Account.last_amount");
    EXPECT_CONTAINS(findings, "--force");
}

static void expect_evictions(const process *engine) {
    const char *events = output_of(TWOHOP("failed", "list", "--json"));
    EXPECT_NUMBER(count_of(events, "\"reason\":\"decode\""), 2);
    EXPECT_NUMBER(count_of(events, "\"reason\":\"selector\""), 1);
    const char *stopped = output_of(TWOHOP("instances", "list", "--state", "suspended", "--json"));
    EXPECT_CONTAINS(stopped, "rich");
    EXPECT_LACKS(stopped, "poor");
    output_of(TWOHOP("resume", "--all"));
    AWAIT(logged(engine, "from changed to fits") == 1);
    EXPECT_CONTAINS(errors_of(TWOHOP("failed", "resubmit", "--where", "reason = 'decode'"), 1),
                    "was written for an earlier build");
    output_of(TWOHOP("failed", "resubmit", "--where", "reason = 'decode'", "--payload",
                     "{\"id\": \"mended\"}"));
    AWAIT(logged(engine, "from changed to mended") == 2);
    output_of(TWOHOP("check", "module.yaml", "--data", ".twohop"));
    output_of(TWOHOP("verify"));
}

Test(reload, deployment_is_checked_against_stored_messages) {
    process *engine = start_first_build();
    store_orders();
    install("changed");
    output_of(TWOHOP("check", "module.yaml"));
    expect_misfits(TWOHOP("check", "module.yaml", "--data", ".twohop"));
    expect_misfits(TWOHOP("reload"));
    stop_engine(engine);
    expect_misfits(TWOHOP("run", "module.yaml"));

    engine = start_process(WORDS(TWOHOP_COMMAND, "run", "module.yaml", "--force"));
    output_of(TWOHOP("wait", "--ready"));
    expect_evictions(engine);
}

Test(reload, forced_reload_follows_a_rename) {
    process *engine = start_first_build();
    store_orders();
    install("changed");
    output_of(
        run_shell("sed -i 's/clerk: {/teller: {implementation: clerk, renamed_from: [clerk], /;"
                  "s/target: clerk/target: teller/' module.yaml"));
    output_of(TWOHOP("reload", "--force"));
    expect_evictions(engine);
}
