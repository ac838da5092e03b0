/* twohop store move, and the other commands on a store in PostgreSQL. */
#include "tests/postgres/commit_relay.h"
#include "tests/postgres/probe_store.h"

#include <signal.h>

SUITE(moves);

#define MOVE(...) TWOHOP("store", "move", "module.yaml", __VA_ARGS__)

/* A failed event, a backlog, and a message that is larger than any read of many rows. */
static void fill_module(void) {
    process *engine = start_engine(PLAIN_MODULE);
    send_job("doomed", "reject(no)");
    AWAIT(number_at(module_status(), "failed") == 1);
    output_of(TWOHOP("pause", "export.in"));
    send_jobs("in", 2500, "waiting", "next()");
    output_of(TWOHOP("send", "queue.kept", "Run", "--file",
                     write_scratch("large", job_line(repeated("x", 5000000), ""))));
    stop_engine(engine);
}

/* A backup holds every record, in order, so equal stores give equal files. */
static const char *digest_of_store(void) {
    return output_of(run_shell("$TWOHOP backup copy >&2 && sha256sum copy/backup.mdb"));
}

static void expect_module_to_drain(void) {
    process *engine = start_engine(NULL);
    output_of(TWOHOP("resume", "--all"));
    wait_until_idle();
    EXPECT_NUMBER(number_at(destination_status("component.b"), "completed"), 2500);
    EXPECT_TEXT(text_at(only_event(), "error"), "no");
    EXPECT_LACKS(stop_engine(engine), "#1*");
}

Test(moves, store_can_move) {
    const database_server *server = database_start(NULL);
    fill_module();
    const char *digest = digest_of_store();
    int64_t record_count = number_at(parse_json(output_of(TWOHOP("verify", "--json"))), "records");

    EXPECT_CONTAINS(refusal_to_run(module_in(server->url), ".twohop"), "twohop store move");
    const json_t *moved = parse_json(output_of(MOVE("--json")));
    EXPECT_TEXT(text_at(moved, "store"), "postgres");
    EXPECT_NUMBER(number_at(moved, "records"), record_count);
    EXPECT_TEXT(digest_of_store(), digest);
    EXPECT_TEXT(output_of(run_shell("ls .twohop")), "lock\nstore.postgres\n");
    EXPECT_CONTAINS(output_of(MOVE("--data", ".twohop")), "already");

    EXPECT_CONTAINS(refusal_to_run(PLAIN_MODULE, ".twohop"), "twohop store move");
    EXPECT_CONTAINS(output_of(MOVE("--data", ".twohop")),
                    text_of("moved %ld records", (long)record_count));
    EXPECT_TEXT(digest_of_store(), digest);
    EXPECT_TEXT(run_sql(server->url, "select count(*) from twohop_probe.records"), "0");
    EXPECT_CONTAINS(refusal_to_run(module_in(server->url), "elsewhere"), "the store has moved");

    output_of(MOVE("--json"));
    expect_module_to_drain();
}

Test(moves, move_refuses_a_running_source_and_a_used_target) {
    const database_server *server = database_start(NULL);
    process *engine = start_engine(PLAIN_MODULE);
    write_descriptor(module_in(server->url));
    EXPECT_CONTAINS(errors_of(MOVE("--json"), 1), "an engine is running on it");
    stop_engine(engine);

    stop_engine(start_remote(module_in(server->url)));
    EXPECT_CONTAINS(errors_of(MOVE("--json"), 1), "has a store of this module already");
    output_of(TWOHOP("verify"));
    output_of(TWOHOP("verify", "--data", "remote"));

    /* The source runs in another directory. */
    output_of(run_shell("mv .twohop unmoved"));
    start_engine(NULL);
    write_descriptor(PLAIN_MODULE);
    EXPECT_CONTAINS(errors_of(MOVE("--data", "remote"), 1), "is in use by");
    send_job("undisturbed", "");
}

/* It is killed in the commit that holds `mark`, which is made or not. */
static void interrupt_move(commit_relay *relay, const char *mark, commit_mishap mishap) {
    commit_relay_spoil(relay, mark, mishap, true);
    process *mover = start_process(WORDS(TWOHOP_COMMAND, "store", "move", "module.yaml"));
    AWAIT(commit_relay_has_spoilt(relay) || !is_alive(mover->pid));
    kill(mover->pid, SIGKILL);
    errors_of(finish_process(mover), 128 + SIGKILL);
    commit_relay_accept_again(relay);
}

Test(moves, interrupted_move_is_finished_by_the_next) {
    const database_server *server = database_start(NULL);
    commit_relay *relay = commit_relay_start(server);
    const char *in_postgres = module_in(commit_relay_url(relay));
    fill_module();
    const char *digest = digest_of_store();

    write_descriptor(in_postgres);
    interrupt_move(relay, "doomed", CUT_THE_ANSWER);
    EXPECT_CONTAINS(refusal_to_run(in_postgres, "elsewhere"), "has not ended");
    EXPECT_TEXT(digest_of_store(), digest);
    interrupt_move(relay, "ready", CUT_BEFORE_THE_END);
    EXPECT_CONTAINS(refusal_to_run(PLAIN_MODULE, ".twohop"), "twohop store move");
    EXPECT_CONTAINS(refusal_to_run(in_postgres, ".twohop"), "has not ended");
    interrupt_move(relay, "ready", CUT_THE_ANSWER);
    output_of(MOVE("--json"));
    EXPECT_TEXT(output_of(run_shell("ls .twohop")), "lock\nstore.postgres\n");
    EXPECT_TEXT(digest_of_store(), digest);

    write_descriptor(PLAIN_MODULE);
    interrupt_move(relay, "leaving", CUT_THE_ANSWER);
    EXPECT_CONTAINS(refusal_to_run(in_postgres, "elsewhere"), "has not ended");
    EXPECT_CONTAINS(refusal_to_run(PLAIN_MODULE, ".twohop"), "twohop store move");
    interrupt_move(relay, "moved", CUT_BEFORE_THE_END);
    EXPECT_CONTAINS(refusal_to_run(in_postgres, "elsewhere"), "has not ended");
    write_descriptor(PLAIN_MODULE);
    output_of(MOVE("--json"));
    EXPECT_TEXT(control_of(server, "state"), "moved");
    EXPECT_TEXT(digest_of_store(), digest);
    expect_module_to_drain();
}

Test(moves, backup_of_a_database_is_restored_by_way_of_a_directory) {
    const database_server *server = database_start(NULL);
    process *engine = start_engine(module_in(server->url));
    output_of(finish_process(send_to_keep("precious")));
    output_of(TWOHOP("backup", "copy"));
    stop_engine(engine);
    EXPECT_CONTAINS(errors_of(TWOHOP("restore", "copy"), 1), "has a store already");

    run_sql(server->url, "drop schema twohop_probe cascade");
    EXPECT_CONTAINS(refusal_to_run(module_in(server->url), ".twohop"),
                    "the store is not in database");
    output_of(TWOHOP("restore", "copy", "--data", "restored"));
    output_of(MOVE("--data", "restored"));
    EXPECT_CONTAINS(errors_of(TWOHOP("status"), 1), "delete the directory's file store.postgres");
    output_of(run_shell("rm .twohop/store.postgres"));
    start_engine(NULL);
    EXPECT_NUMBER(number_at(destination_status("queue.kept"), "depth"), 1);
}

Test(moves, damaged_store_stays_where_it_is) {
    const database_server *server = database_start(NULL);
    process *engine = start_engine(module_in(server->url));
    output_of(finish_process(send_to_keep("victim")));
    stop_engine(engine);
    run_sql(server->url, "update twohop_probe.records set value = value || 'x' "
                         "where position('victim' in value) > 0");
    write_descriptor(PLAIN_MODULE);
    EXPECT_CONTAINS(errors_of(MOVE("--json"), 1), "it is damaged");
    EXPECT_TEXT(control_of(server, "state"), "ready");
    EXPECT_TEXT(output_of(run_shell("ls .twohop")), "lock\nstore.postgres\n");
    EXPECT_CONTAINS(TWOHOP("verify").output, "is damaged");
}

Test(moves, store_that_has_left_is_not_said_to_be_there) {
    const database_server *server = database_start(NULL);
    stop_engine(start_remote(module_in(server->url)));
    stop_engine(start_engine(module_in(server->url)));
    write_descriptor(PLAIN_MODULE);
    output_of(MOVE("--json"));
    write_descriptor(module_in(server->url));
    EXPECT_CONTAINS(errors_of(MOVE("--data", "remote"), 1), "the store has moved");
}
