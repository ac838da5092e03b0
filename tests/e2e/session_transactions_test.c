/* Transacted sessions, and what sessions make of lost frames and of an engine that goes away. */
#include "runtime/base/bounds.h"
#include "tests/e2e/frame_relay.h"
#include "tests/e2e/session_calls.h"

SUITE(session_transactions);

static const char *depths(void) {
    return text_of("%d %d %d", (int)depth_of("queue.work"), (int)depth_of("queue.left"),
                   (int)depth_of("queue.right"));
}

/* Returns the summary of what it has received. */
static const char *move_one(hop_session *session) {
    const char *summary = receive_summaries(session, 1);
    send_label(session, "queue.left", summary);
    send_label(session, "queue.right", summary);
    return summary;
}

Test(session_transactions, transacted_session_is_atomic) {
    start_engine(SESSION_MODULE);
    fill("queue.work", 1);
    hop_session *session = open_session(HOP_TRANSACTED, "work");
    EXPECT_TEXT(move_one(session), "1#1");
    EXPECT_TEXT(depths(), "1 0 0");
    ASSERT_OK(session, hop_session_rollback(session));
    EXPECT_TEXT(move_one(session), "1#2*");
    close_session(session);
    EXPECT_TEXT(depths(), "1 0 0");

    session = open_session(HOP_TRANSACTED, "work");
    EXPECT_TEXT(move_one(session), "1#3*");
    ASSERT_OK(session, hop_session_rollback(session));
    EXPECT_TEXT(move_one(session), "1#4*");
    ASSERT_OK(session, hop_session_commit(session));
    EXPECT_TEXT(depths(), "0 1 1");
    ASSERT_OK(session, hop_session_commit(session));
    EXPECT_TEXT(depths(), "0 1 1");
    EXPECT_TEXT(receive_summaries(open_session(HOP_AUTO_ACKNOWLEDGE, "left"), 1), "1#4*#1");
}

Test(session_transactions, failed_operation_leaves_the_transaction_open) {
    start_engine(LONE_A("") "queues: {work: {}, left: {max_depth: 1}, right: {}}\n"
                            "topics: {news: {service: probe.Step}}\n");
    fill("queue.work", 1);
    fill("queue.left", 1);
    hop_session *session =
        open_session_at(NULL, HOP_SESSION(.mode = HOP_TRANSACTED, .timeout_ms = 2000), "work");
    move_one(session);
    const ProtobufCMessage *job = job_labelled("");
    ASSERT_REFUSED(session, hop_session_send(session, "queue.lefty", NULL, job, NULL), "left");
    ASSERT_REFUSED(session, hop_session_send(session, "topic.news", "Walk", job, NULL), "Walk");
    ASSERT_REFUSED(
        session,
        hop_session_send(session, "queue.left", "Run", job, HOP_SEND(.reply_to = "queue.nowhere")),
        "reply_to");
    ASSERT_STATUS(session, hop_session_commit(session), HOP_CLIENT_FULL);
    EXPECT_CONTAINS(hop_session_error(session), "queue.left");
    EXPECT_TEXT(depths(), "1 1 0");

    hop_session *other = open_session(HOP_AUTO_ACKNOWLEDGE, "left");
    receive_one(other);
    ASSERT_OK(session, hop_session_commit(session));
    EXPECT_TEXT(depths(), "0 1 1");
}

Test(session_transactions, a_transaction_refuses_the_send_that_would_pass_its_limits) {
    start_engine("max_message_size: 1MiB\n" SESSION_MODULE);
    hop_session *session = open_session(HOP_TRANSACTED, NULL);
    size_t count = 0;
    while (hop_session_send_bytes(session, "queue.left", NULL, "", 0, NULL) == HOP_CLIENT_OK)
        count++;
    EXPECT_CONTAINS(hop_session_error(session), "limit of 16384 sends");
    ASSERT_OK(session, hop_session_commit(session));
    EXPECT_NUMBER(depth_of("queue.left"), count);

    const char *bytes = repeated("x", HOP_KIB);
    for (count = 0; hop_session_send_bytes(session, "queue.right", NULL, bytes, HOP_KIB, NULL) ==
                    HOP_CLIENT_OK;)
        count++;
    EXPECT_CONTAINS(hop_session_error(session), "max_message_size");
    ASSERT_OK(session, hop_session_commit(session));
    EXPECT_NUMBER(depth_of("queue.right"), count);
}

static hop_session *open_through(const frame_relay *relay, hop_session_mode mode) {
    return open_session_at(frame_relay_endpoint(relay),
                           HOP_SESSION(.mode = mode, .timeout_ms = 3000), "work");
}

Test(session_transactions, lost_commit_reply_is_resolved) {
    start_engine(SESSION_MODULE);
    frame_relay *relay = frame_relay_start();
    hop_session *session = open_through(relay, HOP_TRANSACTED);
    fill("queue.work", 1);
    move_one(session);
    frame_relay_lose(relay, LOSE_COMMIT, false);
    ASSERT_STATUS(session, hop_session_commit(session), HOP_CLIENT_ROLLED_BACK);
    EXPECT_TEXT(depths(), "1 0 0");

    EXPECT_TEXT(move_one(session), "1#1*");
    frame_relay_lose(relay, LOSE_COMMIT_REPLY, false);
    ASSERT_OK(session, hop_session_commit(session));
    cr_expect(frame_relay_lost_count(relay) > 0);
    EXPECT_TEXT(depths(), "0 1 1");

    /* With nothing to acknowledge, the session can repeat the commit by itself. */
    for (relay_loss loss = LOSE_COMMIT; loss <= LOSE_COMMIT_REPLY; loss++) {
        send_label(session, "queue.left", "");
        frame_relay_lose(relay, loss, false);
        ASSERT_OK(session, hop_session_commit(session));
        cr_expect(frame_relay_lost_count(relay) > 0);
    }
    EXPECT_TEXT(depths(), "0 3 1");
}

static void commit_into_silence(hop_session *session, frame_relay *relay, relay_loss loss) {
    move_one(session);
    frame_relay_lose(relay, loss, true);
    ASSERT_STATUS(session, hop_session_commit(session), HOP_CLIENT_OUTCOME_UNKNOWN);
    hop_received *received = NULL;
    ASSERT_STATUS(session, hop_session_receive(session, 0, &received), HOP_CLIENT_OUTCOME_UNKNOWN);
    EXPECT_CONTAINS(hop_session_error(session), "hop_session_commit");
    frame_relay_lose(relay, LOSE_NOTHING, false);
}

Test(session_transactions, a_second_commit_tells_the_outcome_that_was_unknown) {
    start_engine(SESSION_MODULE);
    frame_relay *relay = frame_relay_start();
    hop_session *session = open_through(relay, HOP_TRANSACTED);
    fill("queue.work", 2);
    commit_into_silence(session, relay, LOSE_COMMIT);
    ASSERT_STATUS(session, hop_session_commit(session), HOP_CLIENT_ROLLED_BACK);
    EXPECT_TEXT(depths(), "2 0 0");
    commit_into_silence(session, relay, LOSE_COMMIT_REPLY);
    ASSERT_OK(session, hop_session_commit(session));
    EXPECT_TEXT(depths(), "1 1 1");
    commit_into_silence(session, relay, LOSE_COMMIT_REPLY);
    ASSERT_REFUSED(session, hop_session_rollback(session), "too late");
    EXPECT_TEXT(depths(), "0 2 2");
}

Test(session_transactions, lost_deliveries_come_again) {
    start_engine(SESSION_MODULE);
    frame_relay *relay = frame_relay_start();
    hop_session *session = open_through(relay, HOP_CLIENT_ACKNOWLEDGE);
    frame_relay_lose(relay, LOSE_DELIVERIES, false);
    fill("queue.work", 2);
    EXPECT_TEXT(receive_summaries(session, 2), "1#1* 2#1");
    ASSERT_OK(session, hop_session_acknowledge(session));
}

Test(session_transactions, a_session_outlasts_a_restart_of_the_engine) {
    process *engine = start_engine(SESSION_MODULE);
    hop_session *session = open_session(HOP_TRANSACTED, "work");
    const char *temporary = NULL;
    ASSERT_OK(session, hop_session_temporary_queue(session, &temporary));
    fill("queue.work", 1);
    move_one(session);
    kill_engine(engine);
    start_engine(NULL);

    /* It attaches again while the program does nothing. What comes then shares the fate of the
     * transaction. */
    AWAIT(in_flight_of("queue.work") == 1);
    EXPECT_CONTAINS(move_one(session), "1#1");
    ASSERT_STATUS(session, hop_session_commit(session), HOP_CLIENT_ROLLED_BACK);
    EXPECT_TEXT(depths(), "1 0 0");
    EXPECT_TEXT(move_one(session), "1#1*");
    send_label(session, temporary, "still there");
    ASSERT_OK(session, hop_session_commit(session));
    EXPECT_TEXT(depths(), "0 1 1");
    EXPECT_TEXT(receive_summaries(session, 1), "still there#1");
}

Test(session_transactions, a_receive_tells_of_an_engine_or_a_queue_that_is_gone) {
    process *engine = start_engine(SESSION_MODULE);
    hop_session *session = open_session_at(NULL, HOP_SESSION(.timeout_ms = 2000), "work");
    stop_engine(engine);
    hop_received *received = NULL;
    ASSERT_STATUS(session, hop_session_receive(session, HOP_WAIT_FOR_EVER, &received),
                  HOP_CLIENT_UNREACHABLE);
    ASSERT_STATUS(session, hop_session_send(session, "in", "Run", job_labelled(""), NULL),
                  HOP_CLIENT_UNREACHABLE);

    start_engine(LONE_A(""));
    send_label(session, "in", "");
    ASSERT_REFUSED(session, hop_session_receive(session, HOP_WAIT_FOR_EVER, &received),
                   "no longer receives from queue.work");
}
