/* What each acknowledgement mode promises, and how consumers share a queue. */
#include "runtime/base/bounds.h"
#include "tests/e2e/frame_relay.h"
#include "tests/e2e/session_calls.h"

SUITE(session_modes);

Test(session_modes, auto_acknowledge_confirms_each_message) {
    process *engine = start_engine(SESSION_MODULE);
    fill("queue.work", 4);
    EXPECT_TEXT(consume_until_killed(HOP_AUTO_ACKNOWLEDGE, "work", "2"), "1 2 ");
    kill_engine(engine);
    start_engine(NULL);
    EXPECT_NUMBER(depth_of("queue.work"), 2);

    /* Without the engine's confirmation nothing is handed out, and nothing is lost. */
    frame_relay *relay = frame_relay_start();
    hop_session *session =
        open_session_at(frame_relay_endpoint(relay), HOP_SESSION(.timeout_ms = 3000), "work");
    frame_relay_lose(relay, LOSE_COMMIT_REPLY, true);
    hop_received *received = NULL;
    ASSERT_STATUS(session, hop_session_receive(session, HOP_WAIT_FOR_EVER, &received),
                  HOP_CLIENT_OUTCOME_UNKNOWN);
    cr_expect_null(received);
    frame_relay_lose(relay, LOSE_NOTHING, false);
    EXPECT_CONTAINS(receive_summaries(session, 1), "3#1");

    frame_relay_lose(relay, LOSE_COMMIT, false);
    EXPECT_TEXT(receive_summaries(session, 1), "4#1*");
    EXPECT_NUMBER(depth_of("queue.work"), 0);
}

Test(session_modes, client_acknowledge_covers_the_session) {
    start_engine(SESSION_MODULE);
    fill("queue.left", 2);
    fill("queue.right", 1);
    hop_session *session = open_session(HOP_CLIENT_ACKNOWLEDGE, "left");
    ASSERT_OK(session, hop_session_subscribe(session, "right", NULL));
    receive_summaries(session, 3);
    EXPECT_NUMBER(depth_of("queue.left") + depth_of("queue.right"), 3);
    ASSERT_OK(session, hop_session_acknowledge(session));
    EXPECT_NUMBER(depth_of("queue.left") + depth_of("queue.right"), 0);

    fill("queue.left", 3);
    const hop_received *first = receive_one(session);
    hop_received *second = receive_one(session);
    receive_one(session);
    ASSERT_OK(session, hop_session_acknowledge_one(session, second));
    ASSERT_REFUSED(session, hop_session_acknowledge_one(session, second), "settled already");
    EXPECT_TEXT(summary_of(first), "1#1");
    ASSERT_OK(session, hop_session_rollback(session));
    EXPECT_TEXT(receive_summaries(session, 2), "1#2* 3#2*");

    close_session(session);
    EXPECT_TEXT(receive_summaries(open_session(HOP_AUTO_ACKNOWLEDGE, "left"), 2), "1#3* 3#3*");
}

Test(session_modes, dups_ok_acknowledges_every_ten) {
    start_engine(SESSION_MODULE);
    fill("queue.work", 25);
    hop_session *session = open_session(HOP_DUPS_OK_ACKNOWLEDGE, "work");
    receive_summaries(session, 10);
    EXPECT_NUMBER(depth_of("queue.work"), 25);
    receive_summaries(session, 5);
    AWAIT(depth_of("queue.work") == 15);
    close_session(session);
    EXPECT_NUMBER(depth_of("queue.work"), 10);

    /* A crash repeats the last few, and a session with nothing to do acknowledges the rest. */
    EXPECT_TEXT(consume_until_killed(HOP_DUPS_OK_ACKNOWLEDGE, "work", "18"), "16 17 18 ");
    AWAIT(in_flight_of("queue.work") == 0);
    EXPECT_NUMBER(depth_of("queue.work"), 10);
    session = open_session(HOP_DUPS_OK_ACKNOWLEDGE, "work");
    EXPECT_CONTAINS(receive_summaries(session, 10), "16#2*");
    fill("queue.work", 1);
    receive_one(session);
    hop_received *none = NULL;
    AWAIT(hop_session_receive(session, 0, &none) == HOP_CLIENT_OK && depth_of("queue.work") == 0);
}

Test(session_modes, no_acknowledge_is_never_redelivered) {
    process *engine = start_engine(SESSION_MODULE);
    fill("queue.work", 2);
    EXPECT_TEXT(consume_until_killed(HOP_NO_ACKNOWLEDGE, "work", "2"), "1 2 ");
    EXPECT_NUMBER(depth_of("queue.work"), 0);

    /* What was fetched ahead will not come again, so it outlasts the engine. */
    hop_session *session = open_session(HOP_NO_ACKNOWLEDGE, "work");
    send_label(session, "queue.work", "ahead");
    AWAIT(depth_of("queue.work") == 0);
    send_label(session, "queue.left", "after the delivery");
    kill_engine(engine);
    start_engine(NULL);
    send_label(session, "queue.work", "later");
    EXPECT_TEXT(receive_summaries(session, 2), "ahead#1 later#1");
}

Test(session_modes, dead_consumer_gives_its_messages_back) {
    start_engine(SESSION_MODULE);
    fill("queue.work", 3);
    EXPECT_TEXT(consume_until_killed(HOP_CLIENT_ACKNOWLEDGE, "work", "1"), "1 ");
    const char *summaries = receive_summaries(open_session(HOP_AUTO_ACKNOWLEDGE, "work"), 3);
    EXPECT_CONTAINS(summaries, "1#2*");
    EXPECT_CONTAINS(summaries, "2#1*");
    EXPECT_LACKS(summaries, "3#1*");
}

Test(session_modes, a_message_that_kills_its_consumers_ends_at_the_exception_destination) {
    start_engine(LONE_A("") "queues: {work: {retry: {max_failed_deliveries: 1}}}\n");
    fill("queue.work", 200);
    for (size_t deaths = 0; depth_of("queue.work") > 0; deaths++) {
        cr_assert_lt(deaths, 2);
        consume_until_killed(HOP_DUPS_OK_ACKNOWLEDGE, "work", "200");
        AWAIT(in_flight_of("queue.work") == 0);
    }
    hop_session *session = open_session(HOP_AUTO_ACKNOWLEDGE, "system.exception");
    EXPECT_CONTAINS(receive_summaries(session, (size_t)depth_of("system.exception")), "200#");
}

Test(session_modes, a_slow_consumer_outlasts_the_silence_of_its_lease) {
    start_engine(SESSION_MODULE);
    fill("queue.work", 50);
    hop_session *slow = open_session(HOP_CLIENT_ACKNOWLEDGE, "work");
    EXPECT_TEXT(receive_summaries(slow, 1), "1#1");
    AWAIT(in_flight_of("queue.work") == 2);
    EXPECT_LACKS(receive_summaries(open_session(HOP_AUTO_ACKNOWLEDGE, "work"), 48), "*");

    /* The death of a later consumer shows that a whole silence has passed. */
    fill("queue.left", 1);
    consume_until_killed(HOP_CLIENT_ACKNOWLEDGE, "left", "1");
    AWAIT(in_flight_of("queue.left") == 0);
    EXPECT_TEXT(receive_summaries(slow, 1), "2#1");
    ASSERT_OK(slow, hop_session_acknowledge(slow));
    EXPECT_NUMBER(depth_of("queue.work"), 0);
}

Test(session_modes, a_consumer_that_stalls_gives_back_what_it_has_fetched) {
    start_engine(SESSION_MODULE);
    fill("queue.work", 300);
    hop_session *stalled = open_session(HOP_CLIENT_ACKNOWLEDGE, "work");
    receive_summaries(stalled, 150);
    ASSERT_OK(stalled, hop_session_acknowledge(stalled));
    const char *rest = receive_summaries(open_session(HOP_AUTO_ACKNOWLEDGE, "work"), 149);
    EXPECT_NUMBER(count_of(rest, "#1"), 149);
    EXPECT_LACKS(rest, "*");
}

Test(session_modes, a_message_that_expires_in_the_prefetch_is_not_handed_out) {
    start_engine(SESSION_MODULE);
    hop_session *session = open_session(HOP_CLIENT_ACKNOWLEDGE, "work");
    ASSERT_OK(session, hop_session_send(session, "queue.work", NULL, job_labelled("stale"),
                                        HOP_SEND(.expires_ms = 1500)));
    AWAIT(in_flight_of("queue.work") == 1);
    /* One that nobody fetches shows when the time is up. */
    ASSERT_OK(session, hop_session_send(session, "queue.left", NULL, job_labelled("witness"),
                                        HOP_SEND(.expires_ms = 1600)));
    AWAIT(depth_of("system.exception") == 1);
    send_label(session, "queue.work", "fresh");
    EXPECT_TEXT(receive_summaries(session, 1), "fresh#1");
    AWAIT(depth_of("system.exception") == 2);
}

Test(session_modes, receiving_past_the_limit_of_unsettled_messages_is_refused) {
    start_engine(SESSION_MODULE);
    fill("queue.work", HOP_MAX_UNACKNOWLEDGED + 1);
    hop_session *session = open_session(HOP_CLIENT_ACKNOWLEDGE, "work");
    for (size_t count = 0; count < HOP_MAX_UNACKNOWLEDGED; count++)
        receive_one(session);
    hop_received *received = NULL;
    ASSERT_REFUSED(session, hop_session_receive(session, HOP_WAIT_FOR_EVER, &received),
                   "limit of 16384 unsettled messages");
    ASSERT_OK(session, hop_session_acknowledge(session));
    EXPECT_TEXT(receive_summaries(session, 1), "16385#1");
}
