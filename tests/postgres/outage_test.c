/* An engine whose database, or the way to it, fails. */
#include "tests/postgres/commit_relay.h"
#include "tests/postgres/probe_store.h"

#include <signal.h>

SUITE(database_outages);

static int64_t kept_count(void) {
    return number_at(destination_status("queue.kept"), "depth");
}

Test(database_outages, unknown_commit_result_is_resolved) {
    const database_server *server = database_start(NULL);
    commit_relay *relay = commit_relay_start(server);
    process *engine = start_engine(module_in(commit_relay_url(relay)));
    static const commit_mishap mishaps[] = {CUT_THE_ANSWER, CUT_BEFORE_THE_END,
                                            CUT_THE_ENGINE_ALONE};
    for (size_t index = 0; index < HOP_COUNT(mishaps); index++) {
        const char *label = text_of("doubted-%zu", index);
        commit_relay_spoil(relay, label, mishaps[index], true);
        process *sender = send_to_keep(label);
        AWAIT(logged(engine, "until the result of the last commit is known") > index);
        AWAIT(logged(engine, "cannot connect") > index);
        EXPECT_TEXT(count_records_with(server, label),
                    mishaps[index] == CUT_THE_ANSWER ? "1" : "0");
        cr_expect(is_alive(sender->pid), "it has been answered too early");

        commit_relay_accept_again(relay);
        output_of(finish_process(sender));
        EXPECT_TEXT(count_records_with(server, label), "1");
        EXPECT_NUMBER(kept_count(), index + 1);
        EXPECT_NUMBER(logged(engine, "The last commit has been made"), 1);
        EXPECT_NUMBER(logged(engine, "The last commit has not been made"), index);
    }
    stop_engine(engine);
    output_of(TWOHOP("verify"));
}

/* To say that nothing was done would be a lie. */
Test(database_outages, engine_that_is_stopped_in_doubt_tells_nobody) {
    const database_server *server = database_start(NULL);
    commit_relay *relay = commit_relay_start(server);
    process *engine = start_engine(module_in(commit_relay_url(relay)));
    commit_relay_spoil(relay, "queue.kept", CUT_THE_ANSWER, true);
    process *command = start_process(WORDS(TWOHOP_COMMAND, "pause", "queue.kept"));
    AWAIT(commit_relay_has_spoilt(relay));

    kill(engine->pid, SIGTERM);
    EXPECT_CONTAINS(errors_of(finish_process(engine), 1), "outcome of the last commit is unknown");
    EXPECT_CONTAINS(errors_of(finish_process(command), 4), "outcome unknown");
    commit_relay_accept_again(relay);
    EXPECT_CONTAINS(output_of(TWOHOP("audit")), "pause");
}

Test(database_outages, engine_outlasts_its_database) {
    database_server *server = database_start(NULL);
    process *engine = start_engine(module_in(server->url));
    send_job("slow", "await(go) next(say(done))");
    AWAIT(logged(engine, "ran slow") == 1);

    database_stop(server);
    AWAIT(logged(engine, "Check the host and the port") > 0);
    EXPECT_CONTAINS(errors_of(TWOHOP("status"), 1), "cannot connect to database \"postgres\"");
    write_scratch("go", "");
    process *sender =
        start_process(WORDS(TWOHOP_COMMAND, "send", "in", "Run", job_line("patient", "")));
    AWAIT(logged(engine, "is not confirmed, and is tried again") > 0);

    database_start_again(server);
    output_of(finish_process(sender));
    wait_until_idle();
    const char *log = stop_engine(engine);
    EXPECT_NUMBER(count_of(log, "ran slow export.in"), 1);
    EXPECT_NUMBER(count_of(log, "said done"), 1);
    EXPECT_NUMBER(count_of(log, "ran patient"), 1);
    EXPECT_LACKS(log, DATABASE_PASSWORD);
    EXPECT_TEXT(control_of(server, "epoch"), "1");
}

Test(database_outages, commit_that_the_server_refuses_is_tried_again) {
    const database_server *server = database_start(NULL);
    process *engine = start_engine(module_in(server->url));
    run_sql(server->url, "alter table twohop_probe.records add constraint full_up "
                         "check (position('unwelcome' in value) = 0)");
    const char *job = job_line("unwelcome", "");
    EXPECT_CONTAINS(TWOHOP("send", "in", "Run", job, "--timeout", "500ms").errors, "full_up");
    send_job("welcome", "");

    run_sql(server->url, "alter table twohop_probe.records drop constraint full_up");
    output_of(TWOHOP("send", "in", "Run", job));
    wait_until_idle();
    const char *log = stop_engine(engine);
    EXPECT_NUMBER(count_of(log, "ran welcome"), 1);
    EXPECT_NUMBER(count_of(log, "ran unwelcome"), 1);
    EXPECT_LACKS(log, "Connecting again");
}

/* As after a switch to a replica that was behind. What the engine remembers is then wrong. */
Test(database_outages, database_that_has_lost_commits_stops_the_engine) {
    const database_server *server = database_start(NULL);
    process *engine = start_engine(module_in(server->url));
    run_sql(server->url, "update twohop_probe.control set commits = commits - 1");
    EXPECT_CONTAINS(errors_of(finish_process(engine), 1), "has lost commits that it had confirmed");
}

Test(database_outages, commit_that_gets_no_answer_is_given_up) {
    const database_server *server = database_start(NULL);
    commit_relay *relay = commit_relay_start(server);
    process *engine = start_engine(module_in(commit_relay_url(relay)));
    commit_relay_spoil(relay, "doubted", STALL, false);
    output_of(finish_process(send_to_keep("doubted")));
    EXPECT_NUMBER(kept_count(), 1);
    EXPECT_CONTAINS(stop_engine(engine), "the server does not answer");
}
