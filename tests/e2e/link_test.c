/* Imports that lead to another module: two real engines. */
#include "runtime/base/text.h"
#include "tests/support/module.h"

#include <unistd.h>

SUITE(links);

#define REMOTE(...) TWOHOP(__VA_ARGS__, "--data", "remote")

static const char *sender_to(int port, const char *import_keys) {
    return text_of("propagate: [tenant]\n"
                   "components:\n"
                   "  a: {implementation: relay, references: {next: far}}\n"
                   "  b: {implementation: asker, references: {query: oracle}}\n"
                   "imports:\n"
                   "  far: {service: probe.Step, zmq: 'tcp://127.0.0.1:%d', %s}\n"
                   "  oracle: {service: probe.Query, zmq: 'tcp://127.0.0.1:%d', export: ask,\n"
                   "           retry: {delay: 10ms}}\n"
                   "exports: {in: {target: a}, asking: {target: b, retry: {delay: 10ms}}}\n",
                   port, import_keys, port);
}

static const char *receiver_at(int port, const char *export_keys) {
    return text_of(
        "listen: {zmq: 'tcp://127.0.0.1:%d'}\n"
        "max_message_size: 10KiB\n"
        "components:\n"
        "  z: {implementation: leaf, concurrency: 1}\n"
        "  q: {implementation: announcer, references: {next: {target: z, style: async}}}\n"
        "exports: {in: {target: z, %s}, ask: {target: q}}\n",
        port, export_keys);
}

static int64_t depth_of(const char *destination) {
    return number_at(destination_status(destination), "depth");
}

/* How many messages the other module has ever stored on its export. */
static int64_t stored_remotely(void) {
    const json_t *all =
        json_object_get(parse_json(output_of(REMOTE("status", "--json"))), "destinations");
    int64_t count = 0;
    for (size_t index = 0; index < json_array_size(all); index++)
        count += number_at(json_array_get(all, index), "depth") +
                 number_at(json_array_get(all, index), "completed");
    return count;
}

static process *start_relay(int port, int target_port) {
    const char *program = SOURCE_DIR "/tests/e2e/peers/relay.py";
    return start_process(WORDS(PYTHON, program, text_of("%d", port), text_of("%d", target_port)));
}

Test(links, link_delivers_exactly_once) {
    int near_port = free_port();
    int far_port = free_port();
    process *sender = start_engine(sender_to(near_port, "export: in"));
    send_jobs("in", 3000, "", "next()");
    AWAIT(hop_text_equals(text_at(destination_status("import.far"), "state"), "held"));
    process *receiver = start_remote(receiver_at(far_port, ""));
    process *relay = start_relay(near_port, far_port);
    wait_until_idle();

    /* Each time, a batch is stored over there and its verdicts never come back. */
    for (int64_t round = 1; round <= 3; round++) {
        int64_t earlier_count = stored_remotely();
        write_scratch("mute", "");
        send_jobs("in", 1500, "", "next()");
        AWAIT(stored_remotely() > earlier_count);
        kill_engine(relay);
        if (round == 2) {
            kill_engine(sender);
            sender = start_engine(NULL);
        } else if (round == 3) {
            kill_engine(receiver);
            receiver = start_remote(NULL);
        }
        unlink(scratch_path("mute"));
        relay = start_relay(near_port, far_port);
        wait_until_idle();
    }
    stop_engine(receiver);
    EXPECT_NUMBER(stored_remotely(), 3000 + 3 * 1500);
    EXPECT_NUMBER(number_at(module_status(), "failed"), 0);
    EXPECT_LACKS(stop_engine(sender), "attempt 1 failed");
    output_of(TWOHOP("verify"));
    output_of(REMOTE("verify"));
}

Test(links, restored_sender_loses_nothing_to_its_old_numbers) {
    keep_store_in_directory();
    int port = free_port();
    start_remote(receiver_at(port, ""));
    process *sender = start_engine(sender_to(port, "export: in"));
    output_of(TWOHOP("backup", "copy"));
    send_jobs("in", 5, "", "next()");
    wait_until_idle();
    stop_engine(sender);

    output_of(run_shell("rm -r .twohop && $TWOHOP restore copy"));
    start_engine(NULL);
    send_jobs("in", 5, "", "next()");
    wait_until_idle();
    EXPECT_NUMBER(stored_remotely(), 10);
}

static void expect_event(const char *reason, const char *error, int64_t attempts) {
    AWAIT(number_at(module_status(), "failed") == 1);
    const json_t *event = only_event();
    EXPECT_TEXT(text_at(event, "destination"), "import.far");
    EXPECT_TEXT(text_at(event, "reason"), reason);
    EXPECT_CONTAINS(text_at(event, "error"), error);
    EXPECT_NUMBER(number_at(event, "attempts"), attempts);
}

Test(links, link_uses_its_exception_destination) {
    int port = free_port();
    process *receiver = start_remote(receiver_at(port, "max_depth: 1"));
    process *sender = start_engine(sender_to(port, "export: absent"));
    send_job("", "next(await(go))");
    expect_event("rejected", "has no export \"absent\"", 1);

    stop_engine(sender);
    start_engine(sender_to(port, "export: in, retry: {delay: 10ms, max_failed_deliveries: 3}"));
    output_of(TWOHOP("failed", "resubmit", "--all"));
    AWAIT(logged(receiver, "ran ") == 1);
    send_job("", "next()");
    expect_event("exception", "export.in is full", 3);

    write_scratch("go", "");
    output_of(REMOTE("wait", "--idle"));
    output_of(TWOHOP("failed", "resubmit", "--all"));
    wait_until_idle();
    EXPECT_NUMBER(stored_remotely(), 2);

    send_job(repeated("x", 20000), "next()");
    expect_event("rejected", "past the max_message_size of 10KiB", 1);
}

Test(links, export_that_keeps_draining_costs_the_link_no_attempt) {
    int port = free_port();
    start_remote(receiver_at(port, "max_depth: 5"));
    process *sender = start_engine(sender_to(port, "export: in, retry: {delay: 30s}"));
    send_jobs("in", 300, "", "next()");
    wait_until_idle();
    EXPECT_NUMBER(stored_remotely(), 300);
    EXPECT_LACKS(stop_engine(sender), "attempt 1 failed");
}

static const char *echoing(int own_port, int other_port) {
    return text_of(
        "listen: {zmq: 'tcp://127.0.0.1:%d'}\n"
        "components: {a: {implementation: relay, references: {next: far}}}\n"
        "imports:\n"
        "  far: {service: probe.Step, zmq: 'tcp://127.0.0.1:%d', export: in, max_depth: 2,\n"
        "        retry: {delay: 30s}}\n"
        "exports: {in: {target: a, max_depth: 2}, start: {target: a}}\n",
        own_port, other_port);
}

/* Each message fills the import of its module at once, and is answered over the other link. */
Test(links, linked_modules_cannot_deadlock) {
    int port = free_port();
    int other_port = free_port();
    process *near = start_engine(echoing(port, other_port));
    const char *script = repeated("next(next(next(say(home)))) ", 20);
    send_jobs("start", 1, "", script);
    AWAIT(depth_of("import.far") == 20);
    process *far = start_remote(echoing(other_port, port));
    output_of(REMOTE("send", "start", "Run", job_line("", script)));
    AWAIT(logged(near, "said home") == 20 && logged(far, "said home") == 20);
}

Test(links, two_way_import_calls_directly) {
    int port = free_port();
    process *sender = start_engine(sender_to(port, "export: in"));
    output_of(TWOHOP("send", "asking", "Run", "--header", "tenant: north",
                     job_line("", "ask(header(tenant) next(say(effect))) try(ask(fault(no))) "
                                  "try(ask(fail(ouch))) requires(go)")));
    AWAIT(logged(sender, "held, at no attempt's cost") > 0);
    process *receiver = start_remote(receiver_at(port, ""));
    AWAIT(logged(sender, "caught refusal no") >= 2);
    write_scratch("go", "");
    send_jobs("asking", 1, "", "defer() wait call_back()");
    wait_until_idle();
    EXPECT_CONTAINS(log_of(sender), "answer forty-two");
    EXPECT_CONTAINS(log_of(sender), "caught Ask of import \"oracle\": ouch");
    EXPECT_CONTAINS(log_of(sender), "called back with forty-two");
    output_of(REMOTE("wait", "--idle"));
    EXPECT_NUMBER(logged(receiver, "header tenant is north"), 1);
    EXPECT_NUMBER(logged(receiver, "said effect"), 1);
}

Test(links, one_way_call_can_be_synchronous) {
    int port = free_port();
    start_remote(receiver_at(port, ""));
    process *sender = start_engine(sender_to(port, "export: in"));
    send_job("", "next_sync() try(next_sync(fail(over there)))");
    AWAIT(logged(sender, "caught Run of import \"far\": over there") == 1);
    EXPECT_NUMBER(number_at(destination_status("import.far"), "completed"), 0);
    EXPECT_NUMBER(stored_remotely(), 0);
}
