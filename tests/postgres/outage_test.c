/* An engine whose database, or the way to it, fails. */
#include "runtime/base/text.h"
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

static void set_on_server(const database_server *server, const char *name, const char *value) {
    run_sql(server->url, "alter system set %s = '%s'", name, value);
    run_sql(server->url, "select pg_reload_conf()");
    AWAIT(hop_text_equals(run_sql(server->url, "show %s", name), value));
}

static const char *process_awaiting_replica(const database_server *server) {
    return run_sql(server->url, "select pid from pg_stat_activity where wait_event = 'SyncRep'");
}

static void cancel_wait_for_replica(const database_server *server) {
    AWAIT(*process_awaiting_replica(server) != '\0');
    const char *waiter = process_awaiting_replica(server);
    run_sql(server->url, "select pg_cancel_backend(%s)", waiter);
    AWAIT(!hop_text_equals(process_awaiting_replica(server), waiter));
}

/* The server calls such a commit a success. The lock makes sure that no beat is cancelled instead.
 */
Test(database_outages, commit_that_no_replica_has_is_not_confirmed) {
    const database_server *server =
        database_start(WORDS("synchronous_commit=local", "client_min_messages=error"));
    process *engine = start_engine(module_in(server->url));
    start_process(
        WORDS("psql", server->url, "-c",
              "begin; lock table twohop_probe.records in share mode; select pg_sleep(60)"));
    const char *sleeper = "from pg_stat_activity where wait_event = 'PgSleep'";
    AWAIT(*run_sql(server->url, "select 1 %s", sleeper) != '\0');
    process *sender = send_to_keep("unreplicated");
    AWAIT(*run_sql(server->url, "select 1 from pg_locks where not granted") != '\0');
    set_on_server(server, "synchronous_standby_names", "nobody");
    /* It is the checkpointer that makes the setting count, and it has read it after this. */
    run_sql(server->url, "checkpoint");
    run_sql(server->url, "select pg_terminate_backend(pid) %s", sleeper);

    for (int count = 0; count < 2; count++) {
        AWAIT(*process_awaiting_replica(server) != '\0' || !is_alive(sender->pid));
        cr_assert(is_alive(sender->pid), "it has been answered too early");
        cancel_wait_for_replica(server);
    }
    AWAIT(*process_awaiting_replica(server) != '\0');
    cr_expect(is_alive(sender->pid), "it has been answered too early");
    EXPECT_CONTAINS(log_of(engine), "synchronous replica");

    set_on_server(server, "synchronous_standby_names", "");
    output_of(finish_process(sender));
    EXPECT_NUMBER(logged(engine, "The last commit has been made"), 1);
    EXPECT_NUMBER(kept_count(), 1);
}

Test(database_outages, turning_fsync_off_is_an_outage) {
    const database_server *server = database_start(NULL);
    process *engine = start_engine(module_in(server->url));
    set_on_server(server, "fsync", "off");
    process *sender = send_to_keep("unsynced");
    AWAIT(logged(engine, "has fsync off") > 0 || !is_alive(sender->pid));
    EXPECT_TEXT(count_records_with(server, "unsynced"), "0");
    set_on_server(server, "fsync", "on");
    output_of(finish_process(sender));
    EXPECT_LACKS(log_of(engine), "division by zero");
}

/* The server does not notice that the client of a waiting statement has gone. */
Test(database_outages, locked_table_collects_no_connections) {
    const database_server *server = database_start(NULL);
    stop_engine(start_engine(module_in(server->url)));
    start_process(WORDS("psql", server->url, "-c",
                        "begin; lock table twohop_probe.records; select pg_sleep(100)"));
    AWAIT(*run_sql(server->url, "select 1 from pg_stat_activity where wait_event = 'PgSleep'") !=
          '\0');
    EXPECT_CONTAINS(errors_of(TWOHOP("status"), 1), "lock timeout");
    EXPECT_TEXT(run_sql(server->url, "select count(*) from pg_locks where not granted"), "0");
}
