/* An operator's night in the shell, against real workers. */
#include "tests/support/descriptors.h"
#include "tests/support/module.h"

#include <signal.h>

SUITE(recovery);

#define ONE_TRY "retry: {max_failed_deliveries: 1}\n"

static json_t *json_of(result finished) {
    return parse_json(output_of(finished));
}

static json_t *largest_group(void) {
    return json_of(TWOHOP("failed", "groups", "--json"));
}

Test(recovery, crashes_group_by_their_top_frame_in_the_module) {
    process *engine = start_engine(ONE_TRY LONE_A(""));
    send_jobs("in", 3, "", "abort");
    send_jobs("in", 2, "", "segfault");
    wait_until_idle();
    const char *groups = output_of(TWOHOP("failed", "groups"));
    EXPECT_NUMBER(count_of(groups, "\n"), 3);
    EXPECT_CONTAINS(groups, "call_abort at mishaps.c:");
    EXPECT_CONTAINS(groups, "segfault at mishaps.c:");
    EXPECT_NUMBER(number_at(largest_group(), "count"), 3);
    EXPECT_CONTAINS(errors_of(TWOHOP("failed", "discard", "--group", "0123"), 1), "failed groups");
    stop_engine(engine);
}

Test(recovery, paced_batch_outlives_its_command_and_a_kill) {
    process *engine = start_engine(LONE_A(""));
    send_jobs("in", 200, "", "reject");
    wait_until_idle();
    const char *group = text_at(largest_group(), "id");
    EXPECT_TEXT(
        output_of(TWOHOP("failed", "resubmit", "--group", group, "--set", "script=", "--dry-run")),
        "would have resubmitted 200 failed events. In the first:\n"
        "  script: \"reject\" -> \"\"\n");

    process *command = start_process(WORDS(TWOHOP_COMMAND, "failed", "resubmit", "--group", group,
                                           "--set", "script=", "--rate", "1"));
    AWAIT(logged(command, " of 200") > 0);
    kill(command->pid, SIGKILL);
    finish_process(command);
    kill_engine(engine);
    engine = start_engine(NULL);
    int64_t done_count = number_at(json_of(TWOHOP("batches", "list", "--json")), "done");
    AWAIT(number_at(json_of(TWOHOP("batches", "list", "--json")), "done") > done_count);
    done_count = number_at(json_of(TWOHOP("batches", "cancel", "1", "--json")), "done");

    const json_t *rest =
        json_of(TWOHOP("failed", "resubmit", "--all", "--set", "script=", "--json"));
    EXPECT_NUMBER(number_at(rest, "resubmitted"), 200 - done_count);
    wait_until_idle();
    EXPECT_NUMBER(
        count_of(output_of(TWOHOP("failed", "list", "--state", "resolved", "--json")), "\n"), 200);
    EXPECT_NUMBER(count_of(output_of(TWOHOP("audit", "1", "--json")), "\n"), done_count + 2);
    EXPECT_TEXT(text_at(json_of(TWOHOP("audit", "--limit", "2", "--json")), "action"), "cancel");
    stop_engine(engine);
    output_of(TWOHOP("verify"));
}

Test(recovery, stopped_module_takes_batches_and_pauses) {
    process *engine = start_engine(LONE_A(""));
    send_jobs("in", 1500, "", "once(reject)");
    wait_until_idle();
    stop_engine(engine);

    EXPECT_TEXT(output_of(TWOHOP("failed", "edit", "--where", "count = 0", "--set", "count=1")),
                "edited 1500 failed events\n");
    EXPECT_CONTAINS(errors_of(TWOHOP("failed", "resubmit", "--all", "--rate", "5000"), 0),
                    "the batch waits");
    EXPECT_NUMBER(number_at(module_status(), "failed"), 1500);
    EXPECT_TEXT(output_of(TWOHOP("pause", "in")), "export.in is paused\n");

    engine = start_engine(NULL);
    AWAIT(number_at(destination_status("export.in"), "depth") == 1500);
    EXPECT_TEXT(output_of(TWOHOP("resume", "--all")), "no destination is paused\n");
    wait_until_idle();
    EXPECT_NUMBER(number_at(destination_status("export.in"), "completed"), 1500);
    stop_engine(engine);
}

Test(recovery, run_paused_delivers_nothing) {
    write_descriptor(LONE_A(""));
    process *engine = start_process(WORDS(TWOHOP_COMMAND, "run", "module.yaml", "--paused"));
    send_job("held back", "");
    EXPECT_CONTAINS(errors_of(TWOHOP("wait", "--idle", "--timeout", "1ms"), 1),
                    "export.in is paused");
    EXPECT_CONTAINS(output_of(TWOHOP("audit")), "all destinations");
    EXPECT_LACKS(stop_engine(engine), "ran held back");
}

Test(recovery, edit_in_the_editor_is_refused_once_stale) {
    process *engine = start_engine(LONE_A(""));
    send_job("mine", "reject");
    wait_until_idle();
    const char *id = text_at(only_event(), "id");
    write_scratch(
        "editor",
        text_of("$TWOHOP failed edit %s --set count=5 && sed -i s/mine/ours/ \"$1\"", id));
    const char *errors =
        errors_of(run_shell("TMPDIR=. EDITOR='sh editor' $TWOHOP failed edit %s", id), 1);
    EXPECT_CONTAINS(errors, "since you read it");
    EXPECT_CONTAINS(errors, "your text is kept in");
    EXPECT_TEXT(text_at(json_object_get(only_event(), "payload"), "label"), "mine");
    stop_engine(engine);
}

Test(recovery, events_survive_the_crash_of_their_unit) {
    process *engine = start_engine(ONE_TRY A_THEN_B("events: {entry: full, failure: digest}"));
    output_of(TWOHOP("monitor", "a", "--failure", "FULL"));
    send_job("doomed", "next(segfault)");
    wait_until_idle();
    const char *events = output_of(TWOHOP("events", "--json"));
    EXPECT_NUMBER(count_of(events, "\n"), 3);
    EXPECT_TEXT(text_at(json_object_get(parse_json(events), "payload"), "script"), "segfault");
    const json_t *last = json_of(TWOHOP("events", "--limit", "1", "--json"));
    EXPECT_TEXT(text_at(last, "reason"), "crash");
    EXPECT_TEXT(text_at(json_object_get(last, "payload"), "script"), "next(segfault)");
    stop_engine(engine);
}

Test(recovery, check_finds_mistakes_in_the_keys_of_recovery) {
    EXPECT_CONTAINS(mistakes_of("on_failed_event: a\n" LONE_A("")),
                    "rpc Decide(twohop.FailedEvent)");
    EXPECT_CONTAINS(mistakes_of(LONE_A("events: {entry: all}")), "digest");
    EXPECT_CONTAINS(mistakes_of(LONE_A("events: {operations: {Rnu: {entry: full}}}")), "Run");
    EXPECT_CONTAINS(mistakes_of("retention: {closed: 1d}\n" LONE_A("")), "closed_events");
    EXPECT_CONTAINS(mistakes_of("listen: {console: '0.0.0.0:7480'}\n" LONE_A("")),
                    "could read its token");
}

Test(recovery, failure_handler_does_not_loop_through_a_link) {
    int port = free_port();
    process *engine =
        start_engine(text_of("listen: {zmq: 'tcp://127.0.0.1:%d'}\n"
                             "on_failed_event: t\n"
                             "components:\n"
                             "  a: {implementation: leaf}\n"
                             "  t: {implementation: triage, references: {next: round}}\n"
                             "imports: {round: {service: probe.Step, zmq: 'tcp://127.0.0.1:%d', "
                             "export: in}}\n" EXPORT_IN,
                             port, port));
    send_job("next(reject)", "reject");
    AWAIT(number_at(module_status(), "failed") == 2);
    wait_until_idle();
    EXPECT_NUMBER(count_of(stop_engine(engine), "told of"), 1);
}

Test(recovery, many_ids_are_each_taken_once) {
    process *engine = start_engine(LONE_A(""));
    send_jobs("in", 600, "", "reject");
    wait_until_idle();
    EXPECT_CONTAINS(output_of(run_shell("$TWOHOP failed edit --set count=1 $($TWOHOP failed list | "
                                        "tail -n +2 | cut -d' ' -f1)")),
                    "edited 600 failed events");
    EXPECT_NUMBER(count_of(output_of(TWOHOP("audit", "--json")), "\n"), 600);
    stop_engine(engine);
}
