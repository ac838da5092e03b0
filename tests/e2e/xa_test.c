/* twohop as a resource manager. */
#include "tests/e2e/session_calls.h"
#include "tests/e2e/xa_manager.h"
#include "tests/support/database.h"

#include <pthread.h>

SUITE(xa);

#define XA(entry, name, flags) hop_xa_switch.xa_##entry##_entry(xid_named(name), RMID, flags)
#define EXPECT_XA(entry, name, flags, code) EXPECT_NUMBER(XA(entry, name, flags), code)

static const char *depths(void) {
    return text_of("%d %d", (int)depth_of("queue.work"), (int)depth_of("queue.left"));
}

static hop_session *open_on_work(const char *settings) {
    hop_session *session = open_switch(settings);
    ASSERT_OK(session, hop_session_subscribe(session, "work", NULL));
    return session;
}

/* Returns the summary of what it has received. */
static const char *move_one(hop_session *session) {
    const char *summary = receive_summaries(session, 1);
    send_label(session, "queue.left", summary);
    return summary;
}

static const char *move_in_branch(const char *name) {
    EXPECT_XA(start, name, TMNOFLAGS, XA_OK);
    const char *summary = move_one(hop_xa_session(RMID));
    EXPECT_XA(end, name, TMSUCCESS, XA_OK);
    return summary;
}

static const char *prepare_move(const char *name) {
    const char *summary = move_in_branch(name);
    EXPECT_XA(prepare, name, TMNOFLAGS, XA_OK);
    return summary;
}

static const json_t *first_transaction(void) {
    return parse_json(output_of(TWOHOP("transactions", "list", "--json")));
}

/* ---- The specification */

static void check_the_ways_to_end(void) {
    fill("queue.work", 1);
    EXPECT_TEXT(move_in_branch("undone"), "1#1");
    EXPECT_XA(rollback, "undone", TMNOFLAGS, XA_OK);
    EXPECT_TEXT(prepare_move("undone late"), "1#2*");
    EXPECT_XA(rollback, "undone late", TMNOFLAGS, XA_OK);

    EXPECT_XA(start, "failed", TMNOFLAGS, XA_OK);
    EXPECT_TEXT(move_one(hop_xa_session(RMID)), "1#3*");
    EXPECT_XA(end, "failed", TMFAIL, XA_RBROLLBACK);
    EXPECT_XA(prepare, "failed", TMNOFLAGS, XA_RBROLLBACK);

    EXPECT_TEXT(prepare_move("two phases"), "1#4*");
    EXPECT_TEXT(depths(), "1 0");
    EXPECT_XA(commit, "two phases", TMNOFLAGS, XA_OK);
    EXPECT_TEXT(depths(), "0 1");

    fill("queue.work", 1);
    move_in_branch("one phase");
    EXPECT_XA(commit, "one phase", TMONEPHASE, XA_OK);
    EXPECT_TEXT(depths(), "0 2");

    EXPECT_XA(start, "empty", TMNOFLAGS, XA_OK);
    EXPECT_XA(end, "empty", TMSUCCESS, XA_OK);
    EXPECT_XA(prepare, "empty", TMNOFLAGS, XA_RDONLY);
}

static void check_unknown_branch(const char *name) {
    EXPECT_XA(start, name, TMJOIN, XAER_NOTA);
    EXPECT_XA(start, name, TMRESUME, XAER_NOTA);
    EXPECT_XA(end, name, TMSUCCESS, XAER_NOTA);
    EXPECT_XA(prepare, name, TMNOFLAGS, XAER_NOTA);
    EXPECT_XA(commit, name, TMNOFLAGS, XAER_NOTA);
    EXPECT_XA(rollback, name, TMNOFLAGS, XAER_NOTA);
    EXPECT_XA(forget, name, TMNOFLAGS, XAER_NOTA);
}

static void check_wrong_sequences(hop_session *session) {
    EXPECT_XA(start, "x", TMNOFLAGS, XA_OK);
    send_label(session, "queue.right", "");
    EXPECT_XA(start, "y", TMNOFLAGS, XAER_PROTO);
    EXPECT_XA(prepare, "x", TMNOFLAGS, XAER_PROTO);
    EXPECT_XA(rollback, "x", TMNOFLAGS, XAER_PROTO);
    EXPECT_NUMBER(hop_xa_switch.xa_close_entry("", RMID, TMNOFLAGS), XAER_PROTO);
    ASSERT_REFUSED(session, hop_session_commit(session), "XA");

    EXPECT_XA(end, "x", TMSUSPEND, XA_OK);
    EXPECT_XA(end, "x", TMSUSPEND, XAER_PROTO);
    EXPECT_XA(prepare, "x", TMNOFLAGS, XAER_PROTO);
    EXPECT_XA(start, "x", TMRESUME, XA_OK);
    EXPECT_XA(end, "x", TMSUCCESS, XA_OK);
    EXPECT_XA(end, "x", TMSUCCESS, XAER_PROTO);
    EXPECT_XA(start, "x", TMNOFLAGS, XAER_DUPID);
    EXPECT_XA(start, "x", TMRESUME, XAER_PROTO);
    EXPECT_XA(commit, "x", TMNOFLAGS, XAER_PROTO);

    EXPECT_XA(prepare, "x", TMNOFLAGS, XA_OK);
    EXPECT_XA(prepare, "x", TMNOFLAGS, XAER_PROTO);
    EXPECT_XA(start, "x", TMJOIN, XAER_PROTO);
    EXPECT_XA(commit, "x", TMONEPHASE, XAER_PROTO);
    EXPECT_XA(forget, "x", TMNOFLAGS, XAER_NOTA);
    EXPECT_XA(commit, "x", TMNOFLAGS, XA_OK);
    EXPECT_NUMBER(depth_of("queue.right"), 1);

    send_label(session, "queue.right", "");
    EXPECT_XA(start, "x", TMNOFLAGS, XAER_OUTSIDE);
    ASSERT_OK(session, hop_session_rollback(session));
}

static void check_wrong_arguments(void) {
    EXPECT_XA(start, "x", TMASYNC, XAER_ASYNC);
    EXPECT_XA(start, "x", TMJOIN | TMRESUME, XAER_INVAL);
    EXPECT_XA(end, "x", TMNOFLAGS, XAER_INVAL);
    EXPECT_XA(prepare, "x", TMONEPHASE, XAER_INVAL);
    EXPECT_XA(start, "", TMNOFLAGS, XAER_INVAL);
    EXPECT_XA(start, repeated("x", MAXGTRIDSIZE + 1), TMNOFLAGS, XAER_INVAL);
    EXPECT_NUMBER(hop_xa_switch.xa_recover_entry(NULL, 0, RMID, TMNOFLAGS), XAER_INVAL);
    EXPECT_NUMBER(hop_xa_switch.xa_open_entry("adress=x", RMID + 1, TMNOFLAGS), XAER_INVAL);
    EXPECT_CONTAINS(hop_xa_error(), "setting 1");
}

Test(xa, xa_switch_follows_the_specification) {
    start_engine(SESSION_MODULE);
    EXPECT_XA(start, "x", TMNOFLAGS, XAER_PROTO);
    hop_session *session = open_on_work("");
    check_the_ways_to_end();
    check_unknown_branch("two phases");
    check_unknown_branch("empty");
    check_wrong_sequences(session);
    check_wrong_arguments();
    EXPECT_TEXT(output_of(TWOHOP("transactions", "list")), "");
}

typedef struct {
    char *settings;
    XID *xid;
    const ProtobufCMessage *job;
    int failures;
} joiner;

static void *join_and_send(void *argument) {
    joiner *self = argument;
    self->failures += hop_xa_switch.xa_open_entry(self->settings, RMID, TMNOFLAGS) != XA_OK;
    self->failures += hop_xa_switch.xa_start_entry(self->xid, RMID, TMJOIN) != XA_OK;
    self->failures += hop_session_send(hop_xa_session(RMID), "queue.left", "Run", self->job,
                                       NULL) != HOP_CLIENT_OK;
    self->failures += hop_xa_switch.xa_end_entry(self->xid, RMID, TMSUCCESS) != XA_OK;
    self->failures += hop_xa_switch.xa_close_entry("", RMID, TMNOFLAGS) != XA_OK;
    return NULL;
}

Test(xa, second_thread_joins_a_branch) {
    start_engine(SESSION_MODULE);
    fill("queue.work", 1);
    open_on_work("");
    move_in_branch("shared");
    joiner other = {text_of("address=%s", scratch_path(".twohop")), xid_named("shared"),
                    job_labelled(""), 0};
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, join_and_send, &other), 0);
    pthread_join(thread, NULL);
    EXPECT_NUMBER(other.failures, 0);
    EXPECT_TEXT(depths(), "1 0");
    EXPECT_XA(commit, "shared", TMONEPHASE, XA_OK);
    EXPECT_TEXT(depths(), "0 2");
}

/* ---- Crashes, time and operators */

Test(xa, prepared_branch_survives_a_crash) {
    process *engine = start_engine(SESSION_MODULE);
    fill("queue.work", 1);
    open_on_work("");
    prepare_move("kept");
    kill_engine(engine);
    output_of(TWOHOP("verify"));
    start_engine(NULL);
    hop_xa_switch.xa_close_entry("", RMID, TMNOFLAGS);

    hop_session *other = open_session(HOP_AUTO_ACKNOWLEDGE, "work");
    send_label(other, "queue.work", "behind");
    EXPECT_TEXT(receive_summaries(other, 1), "behind#1");
    close_session(other);
    EXPECT_CONTAINS(errors_of(TWOHOP("messages", "delete", "queue.work", "--all"), 1),
                    "twohop transactions list");
    EXPECT_TEXT(depths(), "1 0");

    open_switch("");
    EXPECT_TEXT(recovered_names(), "kept ");
    EXPECT_XA(commit, "kept", TMNOFLAGS, XA_OK);
    EXPECT_TEXT(depths(), "0 1");
    EXPECT_TEXT(recovered_names(), "");
}

Test(xa, unprepared_branch_times_out) {
    process *engine = start_engine(SESSION_MODULE);
    fill("queue.work", 3);
    hop_session *session = open_on_work("branch_timeout=3s");
    prepare_move("prepared");
    move_in_branch("idle");
    EXPECT_XA(start, "active", TMNOFLAGS, XA_OK);
    move_one(session);
    AWAIT(logged(engine, "was not prepared in time") == 2);

    hop_session *other = open_session(HOP_AUTO_ACKNOWLEDGE, "work");
    EXPECT_TEXT(receive_summaries(other, 2), "2#2* 3#2*");
    EXPECT_XA(end, "active", TMSUCCESS, XA_RBTIMEOUT);
    EXPECT_XA(prepare, "idle", TMNOFLAGS, XA_RBTIMEOUT);
    EXPECT_XA(commit, "prepared", TMNOFLAGS, XA_OK);
    EXPECT_NUMBER(depth_of("queue.left"), 1);
}

static void *roll_back_from_outside(void *argument) {
    joiner *self = argument;
    self->failures += hop_xa_switch.xa_open_entry(self->settings, RMID, TMNOFLAGS) != XA_OK;
    self->failures += hop_xa_switch.xa_rollback_entry(self->xid, RMID, TMNOFLAGS) != XA_OK;
    self->failures += hop_xa_switch.xa_close_entry("", RMID, TMNOFLAGS) != XA_OK;
    return NULL;
}

static void expect_message_back(const char *name, const char *summary) {
    hop_session *other = open_session(HOP_AUTO_ACKNOWLEDGE, "work");
    hop_received *received = NULL;
    ASSERT_OK(other, hop_session_receive(other, 10000, &received));
    EXPECT_TEXT(received == NULL ? "nothing" : summary_of(received), summary);
    close_session(other);
    int code = XA(end, name, TMSUCCESS);
    cr_expect(code >= XA_RBBASE && code <= XA_RBEND, "xa_end gave %d", code);
    EXPECT_TEXT(depths(), "0 0");
}

Test(xa, rollback_takes_messages_from_a_thread_that_is_stuck) {
    start_engine(SESSION_MODULE);
    fill("queue.work", 1);
    hop_session *session = open_on_work("");
    EXPECT_XA(start, "by hand", TMNOFLAGS, XA_OK);
    move_one(session);
    output_of(TWOHOP("transactions", "rollback", text_at(first_transaction(), "id")));
    expect_message_back("by hand", "1#2*");

    fill("queue.work", 1);
    EXPECT_XA(start, "by manager", TMNOFLAGS, XA_OK);
    move_one(session);
    joiner manager = {.settings = text_of("address=%s", scratch_path(".twohop")),
                      .xid = xid_named("by manager")};
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, roll_back_from_outside, &manager), 0);
    pthread_join(thread, NULL);
    EXPECT_NUMBER(manager.failures, 0);
    expect_message_back("by manager", "1#2*");
}

Test(xa, expiry_of_a_send_counts_from_the_commit) {
    process *engine = start_engine(SESSION_MODULE);
    hop_session *session = open_switch("branch_timeout=2s");
    EXPECT_XA(start, "brief", TMNOFLAGS, XA_OK);
    ASSERT_OK(session, hop_session_send(session, "queue.left", "Run", job_labelled("brief"),
                                        HOP_SEND(.expires_ms = 2000)));
    EXPECT_XA(end, "brief", TMSUCCESS, XA_OK);
    EXPECT_XA(prepare, "brief", TMNOFLAGS, XA_OK);
    EXPECT_XA(start, "clock", TMNOFLAGS, XA_OK);
    EXPECT_XA(end, "clock", TMSUCCESS, XA_OK);
    AWAIT(logged(engine, "was not prepared in time") == 1);

    EXPECT_XA(commit, "brief", TMNOFLAGS, XA_OK);
    EXPECT_TEXT(depths(), "0 1");
    AWAIT(depth_of("system.exception") == 1);
}

Test(xa, heuristic_decision_is_remembered) {
    process *engine = start_engine(SESSION_MODULE);
    fill("queue.work", 2);
    open_on_work("");
    prepare_move("yes");
    EXPECT_NUMBER(number_at(module_status(), "in_doubt"), 1);
    const char *id = text_at(first_transaction(), "id");
    output_of(TWOHOP("transactions", "commit", id));
    EXPECT_CONTAINS(errors_of(TWOHOP("transactions", "rollback", id), 1), "decided already");
    EXPECT_CONTAINS(output_of(TWOHOP("audit")), id);
    prepare_move("no");
    kill_engine(engine);
    output_of(TWOHOP("transactions", "rollback", "4711:6e6f:00"));
    start_engine(NULL);
    EXPECT_TEXT(depths(), "1 1");
    EXPECT_NUMBER(number_at(module_status(), "in_doubt"), 0);

    EXPECT_XA(rollback, "yes", TMNOFLAGS, XA_HEURCOM);
    EXPECT_XA(commit, "yes", TMNOFLAGS, XA_HEURCOM);
    EXPECT_XA(commit, "no", TMNOFLAGS, XA_HEURRB);
    EXPECT_XA(forget, "yes", TMNOFLAGS, XA_OK);
    EXPECT_TEXT(recovered_names(), "no ");
    EXPECT_TEXT(text_at(first_transaction(), "state"), "heuristically-rolled-back");
    EXPECT_XA(forget, "no", TMNOFLAGS, XA_OK);
    check_unknown_branch("no");
    EXPECT_TEXT(depths(), "1 1");
}

static void finish_connection(void *connection) {
    PQfinish(connection);
}

Test(xa, manager_commits_a_message_and_a_row_together) {
    const database_server *server = database_start(WORDS(PREPARED_TRANSACTIONS));
    run_sql(server->url, "create table rows (label text)");
    PGconn *database = PQconnectdb(server->url);
    at_test_end(finish_connection, database);
    process *engine = start_engine(SESSION_MODULE);
    fill("queue.work", 3);

    for (manager_stage last = MANAGER_WORKED; last <= MANAGER_DONE; last++) {
        const char *name = text_of("stage-%d", last);
        hop_session *session = open_on_work("prefetch=1; branch_timeout=2s");
        manager_begin(database, name);
        PQclear(PQexec(database, text_of("insert into rows values ('%c')", *move_one(session))));
        manager_commit(database, name, last);
        hop_xa_switch.xa_close_entry("", RMID, TMNOFLAGS);
        kill_engine(engine);
        engine = start_engine(NULL);
        open_switch("");
        manager_recover(database);
        hop_xa_switch.xa_close_entry("", RMID, TMNOFLAGS);
        EXPECT_TEXT(run_sql(server->url, "select count(*) from rows"),
                    text_of("%d", (int)depth_of("queue.left")));
    }
    EXPECT_TEXT(depths(), "0 3");
    EXPECT_TEXT(run_sql(server->url, "select string_agg(label, '' order by label) from rows"),
                "123");
    EXPECT_TEXT(prepared_in(server), "");
}
