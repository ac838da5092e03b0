/* Two engines of one module, on one database. */
#include "probe.pb-c.h"
#include "runtime/base/clock.h"
#include "runtime/base/text.h"
#include "tests/postgres/commit_relay.h"
#include "tests/postgres/probe_store.h"

#include <signal.h>
#include <stdlib.h>
#include <twohop/client.h>
#include <unistd.h>

SUITE(standbys);

#define TAKEOVER_LIMIT_MS 10000
#define STANDBY(...) TWOHOP(__VA_ARGS__, "--data", "standby")

typedef struct {
    database_server *server;
    commit_relay *relay; /* The first engine reaches the database through it. */
    process *first;
    process *second;
    const char *endpoints[2];
    const char *address;
} engine_pair;

static const char *listening_module(const char *endpoint, const char *url) {
    return text_of("listen: {zmq: '%s'}\n%s", endpoint, module_in(url));
}

static engine_pair start_pair(void) {
    engine_pair pair = {.server = database_start(NULL)};
    pair.relay = commit_relay_start(pair.server);
    for (size_t index = 0; index < HOP_COUNT(pair.endpoints); index++)
        pair.endpoints[index] = text_of("tcp://127.0.0.1:%d", free_port());
    pair.address = text_of("%s,%s", pair.endpoints[0], pair.endpoints[1]);
    pair.first = start_engine(listening_module(pair.endpoints[0], commit_relay_url(pair.relay)));
    pair.second = start_standby("standby", listening_module(pair.endpoints[1], pair.server->url));
    return pair;
}

static void expect_prompt_takeover(const process *standby) {
    uint64_t began_ms = hop_system_steady_ms();
    await_takeover(standby);
    cr_expect_lt(hop_system_steady_ms() - began_ms, TAKEOVER_LIMIT_MS);
}

static const char *count_open_transactions(const database_server *server) {
    return run_sql(server->url,
                   "select count(*) from pg_stat_activity where application_name = "
                   "'twohop' and backend_xid is not null and wait_event = 'ClientRead'");
}

/* Its transaction holds the row that a successor has to write. */
static void freeze_in_the_commit(const engine_pair *pair) {
    AWAIT(commit_relay_has_spoilt(pair->relay));
    kill(pair->first->pid, SIGSTOP);
    AWAIT(hop_text_equals(count_open_transactions(pair->server), "1"));
}

static int64_t number_in(const char *data, const char *destination, const char *name) {
    const json_t *all = json_object_get(
        parse_json(output_of(TWOHOP("status", "--json", "--data", data))), "destinations");
    size_t index = 0;
    while (!hop_text_equals(text_at(json_array_get(all, index), "name"), destination))
        index++;
    return number_at(json_array_get(all, index), name);
}

static void close_client(void *client) {
    hop_client_close(client);
}

static hop_client *open_client(const engine_pair *pair) {
    hop_client *client = NULL;
    hop_client_status status = hop_client_open(&client, pair->address, HOP_CLIENT(.window = 16));
    at_test_end(close_client, client);
    cr_assert_eq(status, HOP_CLIENT_OK);
    return client;
}

static void close_session(void *session) {
    hop_session_close(session);
}

/* It is transacted, and receives from queue.kept. */
static hop_session *open_session(const engine_pair *pair) {
    hop_session *session = NULL;
    hop_client_status status =
        hop_session_open(&session, pair->address, HOP_SESSION(.mode = HOP_TRANSACTED));
    at_test_end(close_session, session);
    cr_assert(status == HOP_CLIENT_OK &&
              hop_session_subscribe(session, "queue.kept", NULL) == HOP_CLIENT_OK);
    return session;
}

static void send_label(hop_client *client, const char *label) {
    Probe__Job job = PROBE__JOB__INIT;
    job.label = (char *)label;
    job.script = "next()";
    cr_assert_eq(hop_client_send(client, "in", "Run", &job.base, NULL), HOP_CLIENT_OK, "%s",
                 hop_client_error(client));
}

Test(standbys, standby_takes_over) {
    engine_pair pair = start_pair();
    EXPECT_CONTAINS(log_of(pair.second), "/.twohop");
    EXPECT_CONTAINS(errors_of(STANDBY("status"), 1), "is a standby");
    hop_client *client = open_client(&pair);
    send_label(client, "before");
    cr_assert_eq(hop_client_flush(client), HOP_CLIENT_OK);

    commit_relay_spoil(pair.relay, "caught", STALL, false);
    send_label(client, "caught");
    freeze_in_the_commit(&pair);
    process *sender =
        start_process(WORDS(TWOHOP_COMMAND, "send", "in", "Run", job_line("", "next()"), "--repeat",
                            "100", "--connect", pair.address));
    expect_prompt_takeover(pair.second);
    EXPECT_TEXT(control_of(pair.server, "epoch"), "2");
    cr_assert_eq(hop_client_flush(client), HOP_CLIENT_OK, "%s", hop_client_error(client));
    output_of(finish_process(sender));

    /* And back, from one that is killed. */
    kill_engine(pair.first);
    process *third =
        start_standby(".twohop", listening_module(pair.endpoints[0], pair.server->url));
    kill_engine(pair.second);
    send_label(client, "after");
    expect_prompt_takeover(third);
    cr_assert_eq(hop_client_flush(client), HOP_CLIENT_OK, "%s", hop_client_error(client));
    wait_until_idle();
    EXPECT_NUMBER(number_in(".twohop", "component.b", "completed"), 103);
    output_of(TWOHOP("verify"));
}

static pid_t worker_of(const process *engine) {
    return (pid_t)strtol(output_of(run_shell("pgrep -P %d", engine->pid)), NULL, 10);
}

/* It wakes with an outcome to commit, and a request to answer. */
Test(standbys, deposed_engine_cannot_commit) {
    engine_pair pair = start_pair();
    send_job("late", "once(await(go) print(finished) next(say(from-the-deposed)))");
    AWAIT(logged(pair.first, "ran late") == 1);
    pid_t worker = worker_of(pair.first);
    kill(pair.first->pid, SIGSTOP);
    process *sender = send_to_keep("unheard");
    write_scratch("go", "");
    AWAIT(logged(pair.first, "finished") > 0);
    await_takeover(pair.second);
    output_of(STANDBY("wait", "--idle"));
    const char *commits = control_of(pair.server, "commits");

    kill(pair.first->pid, SIGCONT);
    const char *log = errors_of(finish_process(pair.first), 1);
    EXPECT_CONTAINS(log, "deposed: ");
    EXPECT_CONTAINS(log, "/standby has taken over the store");
    AWAIT(!is_alive(worker));
    kill(sender->pid, SIGTERM);
    cr_expect_neq(finish_process(sender).status, 0);
    EXPECT_TEXT(control_of(pair.server, "commits"), commits);
    EXPECT_TEXT(count_records_with(pair.server, "unheard"), "0");
    EXPECT_LACKS(stop_engine(pair.second), "from-the-deposed");
}

static void await_beats(const database_server *server, long count) {
    long goal = strtol(control_of(server, "beats"), NULL, 10) + count;
    AWAIT(strtol(control_of(server, "beats"), NULL, 10) >= goal);
}

/* Each phase is longer than a standby's patience. */
Test(standbys, living_engine_is_left_alone) {
    engine_pair pair = start_pair();
    await_beats(pair.server, 6);

    /* The server keeps its commit waiting. */
    process *blocker = start_process(
        WORDS("psql", pair.server->url, "-c",
              "begin; lock table twohop_probe.records in share mode; select pg_sleep(7); end"));
    AWAIT(*run_sql(pair.server->url,
                   "select 1 from pg_stat_activity where wait_event = 'PgSleep'") != '\0');
    send_job("held-up", "");
    output_of(finish_process(blocker));

    /* It is slower than the standby to come back. */
    commit_relay_spoil(pair.relay, "doubted", CUT_THE_ANSWER, true);
    process *sender = send_to_keep("doubted");
    AWAIT(commit_relay_has_spoilt(pair.relay));
    database_kill(pair.server);
    database_start_again(pair.server);
    AWAIT(*run_sql(pair.server->url,
                   "select 1 from pg_stat_activity where application_name = 'twohop'") != '\0');
    hop_system_sleep_ms(2500);
    /* A standby does not count the time in which it is frozen, so the rest need not hurry. */
    kill(pair.second->pid, SIGSTOP);
    commit_relay_accept_again(pair.relay);
    output_of(finish_process(sender));
    kill(pair.second->pid, SIGCONT);
    await_beats(pair.server, 1);

    EXPECT_TEXT(control_of(pair.server, "epoch"), "1");
    const char *log = stop_engine(pair.second);
    EXPECT_LACKS(log, "taking over");
    EXPECT_CONTAINS(log, "module probe has stopped");
    stop_engine(pair.first);
}

/* Two connections that time out take longer than a standby's patience. */
Test(standbys, reload_with_silent_databases_is_no_reason_to_take_over) {
    engine_pair pair = start_pair();
    int port = free_port();
    int listener = listen_on(port);
    write_descriptor(text_of("databases: {a: 'host=127.0.0.1 port=%d dbname=a',\n"
                             "            b: 'host=127.0.0.1 port=%d dbname=b'}\n%s",
                             port, port,
                             listening_module(pair.endpoints[0], commit_relay_url(pair.relay))));
    output_of(TWOHOP("reload"));
    close(listener);
    await_beats(pair.server, 1);
    EXPECT_TEXT(control_of(pair.server, "epoch"), "1");
}

Test(standbys, one_of_two_standbys_follows_an_orderly_stop) {
    engine_pair pair = start_pair();
    process *other = start_standby("other", module_in(pair.server->url));
    stop_engine(pair.first);
    const char *news = "which its holder has given up";
    AWAIT(logged(pair.second, news) + logged(other, news) > 0);
    bool is_second_first = logged(pair.second, news) > 0;
    process *winner = is_second_first ? pair.second : other;
    process *loser = is_second_first ? other : pair.second;
    await_takeover(winner);
    EXPECT_CONTAINS(errors_of(TWOHOP("status"), 1), "is in use by ");
    EXPECT_LACKS(log_of(loser), "taking over");

    stop_engine(winner);
    await_takeover(loser);
    EXPECT_TEXT(control_of(pair.server, "epoch"), "3");
}

/* It does not know that it is deposed, and keeps answering that the client should try again. */
Test(standbys, clients_leave_an_engine_that_is_cut_off) {
    engine_pair pair = start_pair();
    hop_client *client = open_client(&pair);
    send_label(client, "before");
    cr_assert_eq(hop_client_flush(client), HOP_CLIENT_OK);
    wait_until_idle();
    hop_session *session = open_session(&pair);

    commit_relay_cut_off(pair.relay);
    AWAIT(logged(pair.first, "Connecting again") > 0);
    send_label(client, "meanwhile");
    cr_assert_eq(hop_client_flush(client), HOP_CLIENT_OK, "%s", hop_client_error(client));
    output_of(TWOHOP("send", "queue.kept", "Run", job_line("", ""), "--connect", pair.address));

    /* A session that went back to it while idle would lose its transaction. */
    hop_received *received = NULL;
    cr_assert_eq(hop_session_receive(session, 30000, &received), HOP_CLIENT_OK);
    await_beats(pair.server, 3);
    EXPECT_NUMBER(hop_session_commit(session), HOP_CLIENT_OK);
    EXPECT_NUMBER(number_in("standby", "component.b", "completed"), 2);

    commit_relay_accept_again(pair.relay);
    EXPECT_CONTAINS(errors_of(finish_process(pair.first), 1), "deposed");
}

static const char *linked_module(const engine_pair *pair) {
    return text_of(
        "components: {a: {implementation: relay, references: {next: far}}}\n"
        "imports: {far: {service: probe.Step, zmq: ['%s', '%s'], export: in}}\n" EXPORT_IN,
        pair->endpoints[0], pair->endpoints[1]);
}

static void send_across_the_link(const char *label) {
    output_of(TWOHOP("send", "in", "Run", job_line(label, "next(next())"), "--repeat", "200",
                     "--data", "remote"));
}

Test(standbys, sessions_and_links_follow_a_takeover) {
    engine_pair pair = start_pair();
    start_remote(linked_module(&pair));
    send_across_the_link("early");
    output_of(TWOHOP("wait", "--idle", "--data", "remote"));
    output_of(finish_process(send_to_keep("for-the-session")));
    hop_session *session = open_session(&pair);
    hop_received *received = NULL;
    cr_assert_eq(hop_session_receive(session, 30000, &received), HOP_CLIENT_OK);

    commit_relay_spoil(pair.relay, "caught", STALL, false);
    send_across_the_link("caught");
    freeze_in_the_commit(&pair);
    EXPECT_NUMBER(hop_session_commit(session), HOP_CLIENT_ROLLED_BACK);
    cr_assert_eq(hop_session_receive(session, 30000, &received), HOP_CLIENT_OK);
    EXPECT_NUMBER(hop_session_commit(session), HOP_CLIENT_OK);

    output_of(TWOHOP("wait", "--idle", "--data", "remote"));
    output_of(STANDBY("wait", "--idle"));
    EXPECT_NUMBER(number_in("standby", "component.b", "completed"), 400);
    EXPECT_NUMBER(number_in("standby", "queue.kept", "completed"), 1);
    EXPECT_NUMBER(number_in("standby", "queue.kept", "depth"), 0);
}

Test(standbys, command_leaves_an_engine_time_to_connect_again) {
    engine_pair pair = start_pair();
    stop_engine(pair.second);
    commit_relay_cut_off(pair.relay);
    AWAIT(logged(pair.first, "Connecting again") > 0);
    process *command =
        start_process(WORDS(TWOHOP_COMMAND, "pause", "queue.kept", "--data", "standby"));
    AWAIT(!is_alive(command->pid) ||
          *run_sql(pair.server->url, "select 1 from pg_stat_activity where application_name = "
                                     "'twohop' and query like 'select layout%%'") != '\0');
    kill(command->pid, SIGSTOP); /* So that the engine need not hurry. */
    commit_relay_accept_again(pair.relay);
    AWAIT(logged(pair.first, "connected to ") + logged(pair.first, "deposed") > 0);
    kill(command->pid, SIGCONT);
    EXPECT_CONTAINS(errors_of(finish_process(command), 1), "is in use by");
    send_job("undisturbed", "");

    kill_engine(pair.first);
    output_of(STANDBY("pause", "queue.kept"));
}

/* The session does what a run of commands does: it has the lock, and is busy. */
Test(standbys, command_is_no_sign_of_life_of_a_dead_engine) {
    engine_pair pair = start_pair();
    const char *take_lock = "select pg_advisory_lock(845705072, "
                            "'twohop_probe.control'::regclass::oid::integer), pg_sleep(6)";
    start_process(WORDS("psql", pair.server->url, "-c", take_lock));
    AWAIT(*run_sql(pair.server->url, "select 1 from pg_locks where not granted") != '\0');
    kill_engine(pair.first);
    await_takeover(pair.second);
    const char *silence = strstr(log_of(pair.second), "has been silent for ");
    cr_assert_not_null(silence);
    char *unit = NULL;
    double amount = strtod(silence + strlen("has been silent for "), &unit);
    cr_expect_geq(hop_text_starts_with(unit, "ms") ? amount / 1000 : amount, 4, "%s", silence);
}

Test(standbys, token_of_a_standby_is_known_before_it_takes_over) {
    const database_server *server = database_start(NULL);
    process *first = start_engine(module_in(server->url));
    const char *address = text_of("127.0.0.1:%d", free_port());
    process *second = start_standby(
        "standby", text_of("listen: {console: '%s'}\n%s", address, module_in(server->url)));
    const char *line = output_of(STANDBY("console"));
    const char *tokens = write_scratch("tokens", line);
    EXPECT_CONTAINS(output_of(STANDBY("console", "--read-only")), address);

    stop_engine(first);
    await_takeover(second);
    EXPECT_TEXT(output_of(STANDBY("console")), line);
    output_of(TWOHOP("status", "--engine", text_of("http://%s", address), "--token-file", tokens));
}
