/* The commands that list, show, steer and save instances. */
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

SUITE(instance_commands);

#define ONE_TRY "retry: {max_failed_deliveries: 1}\n"
#define ONE_WORKER "workers: {min: 1, max: 1}\n"
#define PLAIN_FLOW LONE_FLOW("", "")
#define INSTANCES(...) TWOHOP("instances", __VA_ARGS__)

static void send_to(const char *key, const char *operation, const char *script) {
    output_of(TWOHOP("send", "in", operation,
                     text_of("{\"label\": \"%s\", \"script\": \"%s\"}", key, script)));
}

static void begin(const char *key, const char *script) {
    send_to(key, "Begin", script);
    wait_until_idle();
}

static json_t *shown(const char *key) {
    return parse_json(output_of(INSTANCES("show", "f", key, "--json")));
}

static bool is_in_state(const char *key, const char *state) {
    const char *rows = output_of(INSTANCES("list", "--key", key, "--state", state, "--json"));
    return *rows != '\0';
}

static const char *notes_of(const json_t *instance) {
    return text_at(json_object_get(instance, "data"), "notes");
}

/* Each is followed by a space. */
static const char *message_states_of(const char *key) {
    const json_t *messages = json_object_get(shown(key), "messages");
    const char *states = "";
    for (size_t index = 0; index < json_array_size(messages); index++)
        states = text_of("%s%s ", states, text_at(json_array_get(messages, index), "state"));
    return states;
}

static size_t count_rows(result listed) {
    return count_of(output_of(listed), "\n");
}

Test(instance_commands, list_is_narrowed_and_goes_through_its_pages) {
    process *engine = start_engine(PLAIN_FLOW);
    EXPECT_TEXT(errors_of(INSTANCES("list"), 0), "no instances\n");
    output_of(
        run_shell("seq 1500 | sed 's/.*/{\"label\": \"k&\"}/' | $TWOHOP send in Begin --file -"));
    begin("done", "complete");
    output_of(INSTANCES("suspend", "f", "k7"));
    stop_engine(engine);

    EXPECT_TEXT(output_of(run_shell("$TWOHOP instances list --json | sort -u | wc -l")), "1500\n");
    EXPECT_NUMBER(count_rows(INSTANCES("list", "f", "--all", "--json")), 1501);
    EXPECT_NUMBER(count_rows(INSTANCES("list", "--limit", "1200", "--json")), 1200);
    EXPECT_CONTAINS(output_of(INSTANCES("list", "--state", "suspended", "--json")),
                    "{\"component\":\"f\",\"key\":\"k7\",\"state\":\"suspended\",");
    EXPECT_CONTAINS(output_of(INSTANCES("list", "--key", "done", "--all")), "done  completed");
    EXPECT_TEXT(errors_of(INSTANCES("list", "--key", "done"), 0), "no instance matches\n");
    EXPECT_CONTAINS(errors_of(INSTANCES("list", "--state", "asleep"), 1), "dehydrated");
    EXPECT_CONTAINS(errors_of(INSTANCES("list", "g"), 1), "no component called \"g\"");
}

Test(instance_commands, show_has_data_timers_and_secrets_on_request) {
    process *engine = start_engine(PLAIN_FLOW);
    begin("A", "note(hello) hide(4711) alarm(note(!))");
    kill_engine(engine);

    const json_t *instance = shown("A");
    EXPECT_TEXT(notes_of(instance), "hello");
    EXPECT_TEXT(text_at(json_object_get(instance, "data"), "pin"), "[masked]");
    const json_t *timer = json_array_get(json_object_get(instance, "timers"), 0);
    EXPECT_TEXT(text_at(timer, "name"), "alarm");
    const char *text = output_of(INSTANCES("show", "f", "A"));
    EXPECT_CONTAINS(text, "data (probe.Memory)\n  {\n    \"notes\": \"hello\"");
    EXPECT_CONTAINS(text, "Wake       alarm\n");
    EXPECT_LACKS(text, "\"4711\"");

    EXPECT_CONTAINS(output_of(INSTANCES("show", "f", "A", "--reveal")), "\"4711\"");
    EXPECT_CONTAINS(output_of(TWOHOP("audit")), "reveal");
    EXPECT_CONTAINS(errors_of(INSTANCES("show", "f", "B"), 1), "no instance with the key \"B\"");
}

Test(instance_commands, failed_event_shows_its_key_and_resuming_retries_it) {
    process *engine = start_engine(ONE_TRY PLAIN_FLOW);
    begin("A", "note(1)");
    send_to("A", "Go", "requires(mended) note(2)");
    send_to("A", "Go", "note(3)");
    send_to("A", "Go", "note(4)");
    wait_until_idle();

    const json_t *event = only_event();
    EXPECT_TEXT(text_at(event, "key"), "A");
    cr_expect(json_is_true(json_object_get(event, "holds_key")));
    EXPECT_CONTAINS(output_of(TWOHOP("failed", "list", "--where", "key = 'A'")), "A (held)");
    EXPECT_CONTAINS(output_of(TWOHOP("messages", "list", "f", "--json")), "\"key\":\"A\"");
    EXPECT_TEXT(text_at(shown("A"), "failed_event"), text_at(event, "id"));
    EXPECT_TEXT(message_states_of("A"), "suspended suspended ");
    EXPECT_CONTAINS(output_of(INSTANCES("show", "f", "A", "--limit", "1")), "there are more");
    EXPECT_LACKS(output_of(INSTANCES("show", "f", "A", "--limit", "2")), "there are more");
    EXPECT_NUMBER(number_at(destination_status("component.f"), "awaiting_order"), 2);
    EXPECT_NUMBER(number_at(destination_status("component.f"), "stopped_instances"), 1);
    EXPECT_CONTAINS(output_of(TWOHOP("status")), "has 1 live instance, and 1 waiting");

    write_scratch("mended", "");
    EXPECT_TEXT(output_of(INSTANCES("resume", "f", "A")), "f \"A\" is ready\n");
    wait_until_idle();
    EXPECT_TEXT(notes_of(shown("A")), "1234");
    EXPECT_NUMBER(number_at(module_status(), "failed"), 0);
    stop_engine(engine);
}

Test(instance_commands, stopped_module_is_steered_too) {
    process *engine = start_engine(PLAIN_FLOW);
    begin("A", "note(1)");
    stop_engine(engine);
    EXPECT_CONTAINS(errors_of(INSTANCES("resume", "f", "A"), 1), "it is dehydrated, which allows");
    EXPECT_TEXT(output_of(INSTANCES("suspend", "f", "A")), "f \"A\" is suspended\n");

    engine = start_engine(NULL);
    send_to("A", "Go", "note(2)");
    wait_until_idle();
    stop_engine(engine);
    const json_t *resumed =
        parse_json(output_of(INSTANCES("resume", "f", "A", "--break", "--json")));
    EXPECT_TEXT(text_at(resumed, "state"), "in_breakpoint");
    EXPECT_TEXT(notes_of(resumed), "1");
    output_of(INSTANCES("continue", "f", "A"));

    engine = start_engine(NULL);
    wait_until_idle();
    EXPECT_TEXT(notes_of(shown("A")), "12");
    stop_engine(engine);
}

Test(instance_commands, message_is_consumed_only_once_its_handler_runs) {
    process *engine = start_engine(ONE_WORKER PLAIN_FLOW);
    begin("A", "pid");
    pid_t worker = (pid_t)strtol(strstr(log_of(engine), "pid ") + strlen("pid "), NULL, 10);
    cr_assert_gt(worker, 0);
    kill(worker, SIGSTOP);
    send_to("A", "Begin", "await(go) note(1)");
    AWAIT(is_in_state("A", "active"));
    EXPECT_TEXT(message_states_of("A"), "in_process ");

    kill(worker, SIGCONT);
    AWAIT(logged(engine, "ran A") == 2);
    EXPECT_TEXT(message_states_of("A"), "consumed ");
    EXPECT_TEXT(output_of(INSTANCES("suspend", "f", "A")), "f \"A\" is active (pending suspend)\n");
    EXPECT_TEXT(text_at(shown("A"), "pending"), "suspend");
    EXPECT_CONTAINS(errors_of(INSTANCES("terminate", "f", "A"), 1), "with a pending suspend");

    write_scratch("go", "");
    AWAIT(is_in_state("A", "suspended"));
    EXPECT_TEXT(notes_of(shown("A")), "1");
    stop_engine(engine);
}

Test(instance_commands, breakpoint_leaves_the_only_worker_free_and_outlasts_a_crash) {
    process *engine = start_engine(ONE_WORKER PLAIN_FLOW);
    EXPECT_TEXT(output_of(INSTANCES("break", "f", "A", "--operation", "Go")),
                "COMPONENT  KEY  OPERATION\nf          A    Go\n");
    begin("A", "note(1)");
    EXPECT_CONTAINS(errors_of(INSTANCES("attach", "f", "A"), 1), "it is dehydrated");
    send_to("A", "Go", "note(2)");
    send_to("A", "Go", "note(3)");
    AWAIT(is_in_state("A", "in_breakpoint"));
    begin("B", "note(free)");
    EXPECT_TEXT(notes_of(shown("B")), "free");

    kill_engine(engine);
    engine = start_engine(NULL);
    wait_until_idle();
    const json_t *attached = parse_json(output_of(INSTANCES("attach", "f", "A", "--json")));
    EXPECT_TEXT(notes_of(attached), "1");
    EXPECT_TEXT(text_at(json_object_get(json_object_get(attached, "message"), "payload"), "script"),
                "note(2)");

    output_of(INSTANCES("continue", "f", "A"));
    wait_until_idle();
    EXPECT_CONTAINS(output_of(INSTANCES("attach", "f", "A")), "\"script\": \"note(3)\"");
    EXPECT_TEXT(output_of(INSTANCES("break", "--json")),
                "{\"component\":\"f\",\"key\":\"A\",\"operation\":\"Go\"}\n");
    output_of(INSTANCES("break", "f", "--clear"));
    EXPECT_TEXT(errors_of(INSTANCES("break"), 0), "no breakpoints\n");
    output_of(INSTANCES("continue", "f", "A"));
    wait_until_idle();
    EXPECT_TEXT(notes_of(shown("A")), "123");
    stop_engine(engine);
}

Test(instance_commands, breakpoint_that_makes_no_sense_is_refused) {
    stop_engine(start_engine(PLAIN_FLOW));
    EXPECT_CONTAINS(errors_of(INSTANCES("break", "--clear"), 2), "name the component");
    EXPECT_CONTAINS(errors_of(INSTANCES("break", "f", ""), 2), "the key is empty");
    EXPECT_CONTAINS(errors_of(INSTANCES("break", "f", "--operation", "Og"), 1), "Og");
    EXPECT_CONTAINS(errors_of(INSTANCES("break", "f", "--clear"), 1), "no such breakpoint");
    EXPECT_TEXT(output_of(INSTANCES("break", "--json")), "");
}

Test(instance_commands, leftovers_of_an_earlier_instance_are_saved_and_loaded) {
    process *engine = start_engine(PLAIN_FLOW);
    begin("A", "note(old)");
    output_of(INSTANCES("suspend", "f", "A"));
    send_to("A", "Go", "complete");
    send_to("A", "Go", "note(+left)");
    wait_until_idle();
    output_of(INSTANCES("resume", "f", "A"));
    AWAIT(is_in_state("A", "completed_with_discarded_messages"));
    EXPECT_TEXT(message_states_of("A"), "suspended_not_resumable ");
    const char *id = text_of("%lld", (long long)number_at(shown("A"), "id"));

    begin("A", "note(new)");
    EXPECT_CONTAINS(errors_of(INSTANCES("save", "f", "A"), 1), text_of("--id %s ", id));
    EXPECT_CONTAINS(errors_of(INSTANCES("terminate", "f", "A"), 1), text_of("--id %s ", id));
    EXPECT_TEXT(output_of(INSTANCES("terminate", "f", "A", "--id", id)), "f \"A\" is terminated\n");
    EXPECT_TEXT(output_of(INSTANCES("save", "f", "A", "left.jsonl", "--id", id, "--reveal")),
                "saved 1 message\n");
    output_of(TWOHOP("messages", "load", "component.f", "left.jsonl"));
    wait_until_idle();
    EXPECT_TEXT(notes_of(shown("A")), "new+left");
    stop_engine(engine);
}

Test(instance_commands, key_stays_text) {
    const char *key = "--all \x1b[2J\n\"%s";
    process *engine = start_engine(PLAIN_FLOW);
    begin("--all \\u001b[2J\\n\\\"%s", "");
    const result printed[] = {
        INSTANCES("suspend", "f", "--", key), INSTANCES("show", "f", "--", key),
        INSTANCES("break", "f", "--", key),   INSTANCES("list", "--key", key),
        INSTANCES("list", "--json"),          TWOHOP("audit"),
    };
    for (size_t index = 0; index < HOP_COUNT(printed); index++) {
        EXPECT_CONTAINS(output_of(printed[index]), "--all ");
        EXPECT_LACKS(printed[index].output, "\x1b");
        EXPECT_LACKS(printed[index].output, "[2J\n");
    }
    EXPECT_TEXT(text_at(parse_json(output_of(INSTANCES("list", "--json"))), "key"), key);
    EXPECT_CONTAINS(errors_of(INSTANCES("show", "f", "-17"), 2), "put it after --");
    EXPECT_LACKS(errors_of(INSTANCES("continue", "f", "--", key), 1), "\x1b");
    stop_engine(engine);
}

Test(instance_commands, run_logs_the_warnings_of_its_descriptor) {
    process *engine =
        start_engine("components:\n"
                     "  a: {implementation: relay, style: async, references: {next: b}}\n"
                     "  b: {implementation: leaf, key: label}\n" EXPORT_IN);
    EXPECT_CONTAINS(stop_engine(engine), "\"b\" keeps order, but its messages pass through \"a\"");
}
