/* twohop debug */
#include "tests/e2e/engines.h"
#include "tests/support/database.h"

#include <stdlib.h>

SUITE(debug);

#define ONE_TRY "retry: {max_failed_deliveries: 1, delay: 1ms}\n"
#define REPLAY(id, ...) TWOHOP("debug", id, "--tool", "none", __VA_ARGS__)
#define PLAIN_REPLAY_OF(id) TWOHOP("debug", id, "--tool", "none")

static const char *failed_id(void) {
    wait_until_idle();
    return text_at(only_event(), "id");
}

/* Sends a job that fails for want of a file, which is there by the time of the replay. */
static const char *fail_once_with(const char *operation, const char *script) {
    const char *file = scratch_path("mended");
    output_of(TWOHOP("send", "in", operation,
                     job_line("K", text_of("requires(%s) %s", file, script)), "--header",
                     "tenant: north"));
    const char *id = failed_id();
    write_scratch("mended", "");
    return id;
}

/* An installation whose replay program has no sanitizers, and a descriptor whose library has none.
 */
static void install_plainly(void) {
    output_of(run_shell("mkdir -p plain/bin plain/libexec/twohop && cp $TWOHOP plain/bin && "
                        "ln -s " BUILD_DIR "/libexec/twohop/twohop-worker plain/libexec/twohop && "
                        "ln -s " PLAIN_REPLAY " plain/libexec/twohop/twohop-replay && "
                        "sed 's|^library: .*|library: " PLAIN_PROBE "|' module.yaml >plain.yaml"));
}

static result run_gdb(const char *id, const char *commands, const char *arguments) {
    unsetenv("DEBUGINFOD_URLS");
    return run_shell("printf '%s' | $TWOHOP debug %s -- -nx %s", commands, id, arguments);
}

Test(debug, debug_replays_a_failed_event) {
    process *running = start_engine(ONE_TRY LONE_FLOW("", ""));
    output_of(TWOHOP("send", "in", "Begin", job_line("K", "note(x)")));
    output_of(TWOHOP("send", "in", "Go", job_line("K", "note(y) header(tenant) segfault"),
                     "--header", "tenant: north"));
    const char *id = failed_id();
    const char *look = "$TWOHOP failed list --json; $TWOHOP instances show f K --json";
    const char *before = output_of(run_shell("%s", look));

    const char *session = output_of(run_gdb(id, "backtrace\\n", ""));
    EXPECT_CONTAINS(session, "f logs: K has xy");
    EXPECT_CONTAINS(session, "f logs: header tenant is north");
    EXPECT_CONTAINS(session, "received signal SIGSEGV");
    EXPECT_CONTAINS(session, " in probe_run (");
    EXPECT_TEXT(output_of(run_shell("%s", look)), before);

    stop_engine(running);
    install_plainly();
    result checked =
        run_shell("plain/bin/twohop debug %s --descriptor plain.yaml --tool valgrind", id);
    EXPECT_CONTAINS(checked.output, "f logs: K has xy");
    EXPECT_CONTAINS(checked.errors, "Invalid write of size");
    EXPECT_CONTAINS(checked.errors, "segfault (mishaps.c:");
    cr_expect_neq(checked.status, 0);
}

Test(debug, gdb_stops_where_the_failure_is_raised) {
    start_engine(LONE_A(""));
    send_job("K", "reject(never)");
    const char *session = output_of(
        run_gdb(failed_id(), "print job->label\\ncontinue\\ncontinue\\n", "-ex 'break probe_run'"));
    EXPECT_CONTAINS(session, "\"K\"");
    const char *stop = strstr(session, "The handler calls hop_reject:\n#1 ");
    cr_assert_not_null(stop, "%s", session);
    EXPECT_CONTAINS(stop, "script.c:");
    EXPECT_CONTAINS(stop, "the unit of work would fail in a: never");
}

Test(debug, valgrind_finds_nothing_in_a_sound_replay_and_refuses_sanitizers) {
    start_engine(ONE_TRY LONE_A(""));
    const char *id = fail_once_with("Run", "");
    install_plainly();
    result sound =
        run_shell("plain/bin/twohop debug %s --descriptor plain.yaml --tool valgrind", id);
    EXPECT_CONTAINS(output_of(sound), "would succeed");
    EXPECT_LACKS(sound.errors, "==");
    if (!IS_SANITIZED)
        return;
    /* The word in the refusal would be taken for a sanitizer's report on standard error. */
    EXPECT_CONTAINS(run_shell("$TWOHOP debug %s --tool valgrind 2>&1", id).output,
                    "this twohop is built with AddressSanitizer");
    EXPECT_CONTAINS(run_shell("plain/bin/twohop debug %s --tool valgrind 2>&1", id).output,
                    "libprobe.so is built with AddressSanitizer");
}

Test(debug, replay_tells_what_it_would_do_to_an_instance) {
    start_engine(ONE_TRY LONE_FLOW("", ""));
    const char *id = fail_once_with("Begin", "note(x) hide(1234) alarm(ring) complete");
    const char *account = output_of(PLAIN_REPLAY_OF(id));
    EXPECT_CONTAINS(account,
                    "would set the state: probe.Memory {notes: \"x\", pin: [masked]}\n"
                    "would complete the instance\n"
                    "would send f.Wake after 5s as the timer \"alarm\": probe.Job {script: "
                    "\"ring\"}\n"
                    "the unit of work would succeed\n");
    EXPECT_TEXT(output_of(PLAIN_REPLAY_OF(id)), account);
    EXPECT_CONTAINS(output_of(TWOHOP("audit", "--json")), "for a replay");
}

Test(debug, sends_and_imports_go_nowhere) {
    const char *endpoint = text_of("tcp://127.0.0.1:%d", free_port());
    process *remote = start_remote(text_of("listen: {zmq: '%s'}\n" LONE_A(""), endpoint));
    start_engine(text_of(ONE_TRY
                         "components: {a: {implementation: relay, references: {next: far}}}\n"
                         "imports: {far: {service: probe.Step, zmq: '%s', export: in}}\n" EXPORT_IN,
                         endpoint));
    const char *id = fail_once_with("Run", "next_sync(say(first)) next_async(say(second))");
    const char *account = output_of(PLAIN_REPLAY_OF(id));
    EXPECT_CONTAINS(account, "would call far.Run: probe.Job {script: \"say(first)\"");
    EXPECT_CONTAINS(account, "would send far.Run: probe.Job {script: \"say(second)\"");

    output_of(TWOHOP("failed", "resubmit", id));
    AWAIT(logged(remote, "said second") > 0);
    output_of(TWOHOP("wait", "--idle", "--data", "remote"));
    EXPECT_NUMBER(logged(remote, "said "), 2);
}

Test(debug, request_gets_the_answer_that_is_given) {
    process *running = start_engine(ONE_TRY A_ASKS_Q("q", "style: async"));
    const char *id = fail_once_with("Run", "defer(say(asked)) wait");
    result unanswered = PLAIN_REPLAY_OF(id);
    EXPECT_NUMBER(unanswered.status, 1);
    EXPECT_CONTAINS(unanswered.output, "would request q.Ask: ");
    EXPECT_CONTAINS(unanswered.output, "would fail in a > q: a replay calls nothing outside");
    EXPECT_CONTAINS(output_of(REPLAY(id, "--answer", "q.Ask={\"note\": {\"text\": \"given\"}}")),
                    "a logs: answer given");
    EXPECT_CONTAINS(
        REPLAY(id, "--answer", "q.Ask=probe.Refusal {\"note\": {\"text\": \"declined\"}}").output,
        "declined");

    EXPECT_CONTAINS(errors_of(REPLAY(id, "--answer", "q"), 2), "TARGET.OPERATION=JSON");
    EXPECT_CONTAINS(errors_of(REPLAY(id, "--answer", "z.Ask={}"), 2), "no component or import");
    EXPECT_CONTAINS(errors_of(REPLAY(id, "--answer", "q.Ask=probe.Note {}"), 2), "no fault");
    EXPECT_CONTAINS(errors_of(REPLAY(id, "--answer", "a.Run={}"), 2), "one-way");
    EXPECT_LACKS(output_of(TWOHOP("audit", "--json")), "reveal"); /* Nothing here is sensitive. */
    EXPECT_LACKS(stop_engine(running), "said asked");
}

Test(debug, database_is_reached_on_request_and_rolled_back) {
    const database_server *server = database_start(WORDS(PREPARED_TRANSACTIONS));
    run_sql(server->url, "create table rows (text text)");
    process *running =
        start_engine(text_of("databases: {one: '%s'}\n" ONE_TRY LONE_A(""), server->url));
    const char *id = fail_once_with("Run", "row(one 1) rows(one)");
    stop_engine(running); /* Or it might roll a prepared branch back before the test has seen it. */
    EXPECT_CONTAINS(PLAIN_REPLAY_OF(id).output, "With --databases it connects");

    const char *account = output_of(REPLAY(id, "--databases"));
    EXPECT_CONTAINS(account, "K sees 1 rows");
    EXPECT_CONTAINS(account, "would commit to the database \"one\"");
    EXPECT_TEXT(run_sql(server->url, "select count(*) from rows"), "0");
    EXPECT_TEXT(prepared_in(server), "");
}

Test(debug, exit_in_a_handler_is_no_success) {
    start_engine(ONE_TRY LONE_A(""));
    send_job("K", "exit");
    result replayed = PLAIN_REPLAY_OF(failed_id());
    EXPECT_NUMBER(replayed.status, 1);
    EXPECT_CONTAINS(replayed.output, "has called exit");
    EXPECT_CONTAINS(output_of(run_gdb(failed_id(), "", "")), "The handler calls exit:\n#1 ");
}

Test(debug, what_cannot_be_replayed_is_explained) {
    start_engine(ONE_TRY LONE_FLOW("", ""));
    output_of(TWOHOP("send", "in", "Go", job_line("K", "note(x)")));
    AWAIT(number_at(module_status(), "failed") == 1);
    const char *id = failed_id();
    EXPECT_CONTAINS(errors_of(PLAIN_REPLAY_OF(id), 1), "no handler would run");
    EXPECT_CONTAINS(errors_of(PLAIN_REPLAY_OF("nonsense"), 1), "nonsense");
    EXPECT_CONTAINS(errors_of(TWOHOP("debug", id, "--tool", "lldb"), 2), "valgrind");
    EXPECT_CONTAINS(errors_of(REPLAY(id, "more"), 2), "Give one id");

    write_descriptor(LONE_A(""));
    EXPECT_CONTAINS(errors_of(PLAIN_REPLAY_OF(id), 1), "which module probe does not have");
    EXPECT_CONTAINS(errors_of(run_shell("rm module.yaml; $TWOHOP debug %s", id), 2),
                    "--descriptor");
}

Test(debug, missing_tool_is_named) {
    start_engine(LONE_A(""));
    send_job("K", "reject(never)");
    EXPECT_CONTAINS(errors_of(run_shell("PATH=$PWD $TWOHOP debug %s", failed_id()), 1),
                    "gdb is not on the PATH");
}

Test(debug, answer_to_a_callback_is_replayed_with_its_context) {
    start_engine(ONE_TRY A_ASKS_Q("q", "style: async"));
    send_job("reject(late)", "call_back()");
    const char *account = PLAIN_REPLAY_OF(failed_id()).output;
    EXPECT_CONTAINS(account, "called back with forty-two");
    EXPECT_CONTAINS(account, "would fail in a: late");
}

Test(debug, event_of_another_machine_takes_the_full_token) {
    engine far = join_engine("far");
    fail_on(far, 1, "reject(afar)");
    const char *id = first_event_on(far);
    write_descriptor(A_AND_VAULT(""));
    EXPECT_CONTAINS(PLAIN_REPLAY_OF(id).output, "would fail in a: afar");

    unsetenv("TWOHOP_ENGINES");
    const char *token =
        text_at(parse_json(output_of(LOCALLY(far, "console", "--read-only", "--json"))), "token");
    result refused = REPLAY(id, "--engine", far.url, "--token-file", write_scratch("token", token));
    EXPECT_CONTAINS(errors_of(refused, 1), "this token can only look");
}
