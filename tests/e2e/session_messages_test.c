/* What clients send and subscribe to, what they get, and what they are refused. */
#include "tests/e2e/frame_relay.h"
#include "tests/e2e/session_calls.h"

SUITE(session_messages);

static const char *or_none(const char *text) {
    return text == NULL ? "none" : text;
}

static const char *reply_summary(const hop_received *reply) {
    return text_of("%s %s %s", or_none(hop_received_header(reply, "Twohop-Reply")),
                   or_none(hop_received_correlation_id(reply)), hop_received_type(reply));
}

static const hop_received *ask(hop_session *session, const char *script, const char *reply_to) {
    Probe__Job job = PROBE__JOB__INIT;
    job.script = (char *)script;
    ASSERT_OK(session, hop_session_send(session, "in", "Ask", &job.base,
                                        HOP_SEND(.reply_to = reply_to, .correlation_id = "c-1")));
    return receive_one(session);
}

Test(session_messages, queued_request_is_answered_to_its_reply_destination) {
    start_engine("components: {a: {implementation: answerer}}\nqueues: {work: {}}\n" EXPORT_IN);
    hop_session *asker = open_session(HOP_AUTO_ACKNOWLEDGE, NULL);
    const char *answers = NULL;
    ASSERT_OK(asker, hop_session_temporary_queue(asker, &answers));
    const hop_received *reply = ask(asker, "", answers);
    EXPECT_TEXT(reply_summary(reply), "answer c-1 probe.Answer");
    EXPECT_TEXT(hop_received_destination(reply), answers);
    cr_expect_not_null(hop_received_message(reply, &probe__answer__descriptor));
    reply = ask(asker, "fault(no)", answers);
    EXPECT_TEXT(reply_summary(reply), "fault c-1 probe.Refusal");
    cr_expect_null(hop_received_message(reply, &probe__answer__descriptor));

    hop_session *server = open_session(HOP_TRANSACTED, "work");
    for (int has_own_id = 0; has_own_id <= 1; has_own_id++) {
        ASSERT_OK(asker, hop_session_send(asker, "queue.work", NULL, job_labelled("question"),
                                          HOP_SEND(.reply_to = answers,
                                                   .correlation_id = has_own_id ? "c-2" : NULL)));
        const hop_received *request = receive_one(server);
        ASSERT_OK(server, hop_session_reply(server, request, job_labelled("reply")));
        ASSERT_OK(server, hop_session_commit(server));
        reply = receive_one(asker);
        EXPECT_TEXT(summary_of(reply), "reply#1");
        EXPECT_TEXT(reply_summary(reply),
                    text_of("answer %s probe.Job", has_own_id ? "c-2" : hop_received_id(request)));
    }
}

static hop_session *subscribe_to_news(const hop_subscribe_options *options) {
    hop_session *session = open_session(HOP_AUTO_ACKNOWLEDGE, NULL);
    ASSERT_OK(session, hop_session_subscribe(session, "topic.news", options));
    return session;
}

Test(session_messages, durable_subscription_collects_while_away) {
    process *engine = start_engine(SESSION_MODULE);
    const hop_subscribe_options *durable =
        HOP_SUBSCRIBE(.durable_name = "audit", .filter = "label != '2'");
    close_session(subscribe_to_news(durable));
    hop_session *passing = subscribe_to_news(NULL);
    fill("topic.news", 3);
    EXPECT_TEXT(receive_summaries(passing, 1), "1#1");
    close_session(passing);
    AWAIT(count_of(output_of(TWOHOP("status", "--json")), "\"subscription.") == 1);
    AWAIT(depth_of("subscription.audit") == 2);
    kill_engine(engine);
    start_engine(NULL);

    passing = subscribe_to_news(NULL);
    send_label(passing, "topic.news", "4");
    EXPECT_TEXT(receive_summaries(passing, 1), "4#1");
    hop_session *returned = subscribe_to_news(durable);
    EXPECT_TEXT(receive_summaries(returned, 2), "1#1 3#1");

    ASSERT_REFUSED(passing, hop_session_unsubscribe(passing, "audit"), "is being consumed");
    ASSERT_OK(returned, hop_session_unsubscribe(returned, "audit"));
    send_label(passing, "topic.news", "5");
    EXPECT_TEXT(receive_summaries(passing, 1), "5#1");
    ASSERT_OK(returned, hop_session_subscribe(returned, "news", durable));
    send_label(passing, "topic.news", "6");
    EXPECT_TEXT(receive_summaries(returned, 1), "6#1");
}

static void close_client(void *client) {
    hop_client_close(client);
}

static hop_client *open_client(const char *address, uint32_t window) {
    hop_client *client = NULL;
    hop_client_status status = hop_client_open(&client, address, HOP_CLIENT(.window = window));
    at_test_end(close_client, client);
    cr_assert_eq(status, HOP_CLIENT_OK, "%s", hop_client_error(client));
    return client;
}

Test(session_messages, a_received_message_tells_all_that_was_sent) {
    start_engine(SESSION_MODULE);
    hop_client *client = open_client(scratch_path(".twohop"), 1);
    EXPECT_NUMBER(hop_client_send_bytes(client, "queue.work", "Note", "\xff", 1,
                                        HOP_SEND(.type = "probe.Job", .reply_to = "queue.left",
                                                 .headers = HOP_HEADERS("Tenant", "north"))),
                  HOP_CLIENT_OK);
    EXPECT_NUMBER(hop_client_send_bytes(client, "queue.work", NULL, NULL, 0, NULL), HOP_CLIENT_OK);

    hop_session *session = open_session(HOP_CLIENT_ACKNOWLEDGE, "work");
    const hop_received *full = receive_one(session);
    const hop_received *bare = receive_one(session);
    size_t size = 0;
    EXPECT_NUMBER(*(const uint8_t *)hop_received_bytes(full, &size), 0xff);
    EXPECT_NUMBER(size, 1);
    cr_expect_null(hop_received_message(full, &probe__job__descriptor));
    EXPECT_TEXT(hop_received_type(full), "probe.Job");
    EXPECT_TEXT(hop_received_operation(full), "Note");
    EXPECT_TEXT(or_none(hop_received_reply_to(full)), "queue.left");
    cr_expect_gt(hop_received_sent_at(full), 0);
    const char *name = "";
    const char *value = "";
    cr_expect(hop_received_header_at(full, 0, &name, &value));
    EXPECT_TEXT(text_of("%s: %s", name, value), "tenant: north");

    EXPECT_TEXT(reply_summary(bare), "none none ");
    cr_expect_not(hop_received_header_at(bare, 0, &name, &value));
    cr_expect_not_null(hop_received_message(bare, &probe__note__descriptor));
    ASSERT_REFUSED(session, hop_session_reply(session, bare, job_labelled("")), "no reply_to");
}

static hop_client_status offer(hop_client *client, const char *destination, const char *label) {
    return hop_client_send(client, destination, "Run", job_labelled(label),
                           HOP_SEND(.best_effort = true));
}

Test(session_messages, a_client_cannot_name_a_timer) {
    start_engine(SESSION_MODULE);
    hop_client *client = NULL;
    cr_assert_eq(hop_client_open(&client, scratch_path(".twohop"), NULL), HOP_CLIENT_OK);
    cr_expect_neq(hop_client_send(client, "in", "Run", job_labelled(""), HOP_SEND(.name = "late")),
                  HOP_CLIENT_OK);
    EXPECT_CONTAINS(hop_client_error(client), "a name is only for the timer of an instance");
    hop_client_close(client);
}

Test(session_messages, a_client_never_sends_a_best_effort_message_twice) {
    start_engine(SESSION_MODULE);
    frame_relay *relay = frame_relay_start();
    hop_client *client = open_client(frame_relay_endpoint(relay), 1);
    EXPECT_NUMBER(offer(client, "queue.nowhere", ""), HOP_CLIENT_REFUSED);
    frame_relay_lose(relay, LOSE_OFFER_REPLY, false);
    EXPECT_NUMBER(offer(client, "queue.work", "1"), HOP_CLIENT_OUTCOME_UNKNOWN);
    EXPECT_NUMBER(offer(client, "queue.work", "2"), HOP_CLIENT_OK);
    EXPECT_NUMBER(hop_client_confirmed(client), 1);
    hop_client *windowed = open_client(scratch_path(".twohop"), 8);
    EXPECT_NUMBER(offer(windowed, "queue.work", "3"), HOP_CLIENT_OK);
    EXPECT_NUMBER(hop_client_flush(windowed), HOP_CLIENT_OK);
    EXPECT_TEXT(receive_summaries(open_session(HOP_AUTO_ACKNOWLEDGE, "work"), 3), "1#1 2#1 3#1");
}

Test(session_messages, a_session_never_sends_a_best_effort_message_twice) {
    start_engine(SESSION_MODULE);
    frame_relay *relay = frame_relay_start();
    hop_session *session = open_session_at(frame_relay_endpoint(relay), NULL, NULL);
    const hop_send_options *lightly = HOP_SEND(.best_effort = true);
    ASSERT_REFUSED(session,
                   hop_session_send(session, "queue.nowhere", NULL, job_labelled(""), lightly),
                   "nowhere");
    frame_relay_lose(relay, LOSE_OFFER_REPLY, false);
    ASSERT_STATUS(session,
                  hop_session_send(session, "queue.work", NULL, job_labelled("1"), lightly),
                  HOP_CLIENT_OUTCOME_UNKNOWN);
    ASSERT_OK(session, hop_session_send(session, "queue.work", NULL, job_labelled("2"), lightly));
    ASSERT_OK(session, hop_session_subscribe(session, "work", NULL));
    EXPECT_TEXT(receive_summaries(session, 2), "1#1 2#1");
}

Test(session_messages, a_call_refuses_the_terms_of_a_send) {
    start_engine(SESSION_MODULE);
    hop_client *client = open_client(scratch_path(".twohop"), 1);
    void *answer = NULL;
    EXPECT_NUMBER(hop_client_call(client, "in", "Run", job_labelled(""), &probe__job__descriptor,
                                  &answer, HOP_SEND(.expires_ms = 5)),
                  HOP_CLIENT_REFUSED);
    EXPECT_CONTAINS(hop_client_error(client), "a call cannot have expires_ms");
}

Test(session_messages, wrong_calls_are_refused_and_say_what_they_need) {
    start_engine(SESSION_MODULE);
    hop_session *session = open_session(HOP_AUTO_ACKNOWLEDGE, NULL);
    hop_received *received = NULL;
    ASSERT_REFUSED(session, hop_session_receive(session, HOP_WAIT_FOR_EVER, &received),
                   "hop_session_subscribe");
    ASSERT_REFUSED(session, hop_session_commit(session), "needs the mode HOP_TRANSACTED");
    ASSERT_REFUSED(session, hop_session_rollback(session), "or HOP_CLIENT_ACKNOWLEDGE");
    ASSERT_REFUSED(session, hop_session_acknowledge(session), "mode HOP_CLIENT_ACKNOWLEDGE");
    ASSERT_REFUSED(session, hop_session_acknowledge_one(session, NULL), "NULL");
    ASSERT_REFUSED(session, hop_session_subscribe(session, "", NULL), "not empty");
    ASSERT_REFUSED(session, hop_session_subscribe(session, "queue.wrok", NULL), "queue.work");
    ASSERT_REFUSED(session, hop_session_subscribe(session, "news", HOP_SUBSCRIBE(.filter = "\xff")),
                   "UTF-8");
    ASSERT_REFUSED(session, hop_session_subscribe(session, "work", HOP_SUBSCRIBE(.filter = "a")),
                   "no topic");
    ASSERT_REFUSED(session, hop_session_unsubscribe(session, "nobody"), "no durable");
    ASSERT_REFUSED(session, hop_session_send(session, NULL, NULL, job_labelled(""), NULL), "names");
    ASSERT_REFUSED(
        session, hop_session_send(session, "in", "Run", job_labelled(""), HOP_SEND(.report = true)),
        "reply_to");

    ASSERT_OK(session, hop_session_subscribe(session, "work", NULL));
    ASSERT_OK(session, hop_session_receive(session, 1, &received));
    cr_expect_null(received);
}

Test(session_messages, a_session_that_has_failed_to_open_keeps_saying_why) {
    hop_session *session = NULL;
    hop_client_status status =
        hop_session_open(&session, scratch_path("nothing"), HOP_SESSION(.timeout_ms = 50));
    ASSERT_STATUS(session, status, HOP_CLIENT_UNREACHABLE);
    ASSERT_STATUS(session, hop_session_subscribe(session, "work", NULL), HOP_CLIENT_UNREACHABLE);
    EXPECT_CONTAINS(hop_session_error(session), "no engine answered");
    hop_session_close(session);

    status = hop_session_open(&session, scratch_path("nothing"), HOP_SESSION(.prefetch = 20000));
    ASSERT_REFUSED(session, status, "limit of 16384");
    hop_session_close(session);
}
