#include "tests/e2e/session_calls.h"

#include <signal.h>

#define PATIENCE_MS 60000

static hop_session **open_sessions;
static size_t open_count;

void close_session(hop_session *session) {
    for (size_t index = 0; index < open_count; index++) {
        if (open_sessions[index] == session) {
            open_sessions[index] = NULL;
            hop_session_close(session);
            return;
        }
    }
}

static void close_at_end(void *session) {
    close_session(session);
}

hop_session *open_session_at(const char *address, const hop_session_options *options,
                             const char *source) {
    hop_session *session = NULL;
    hop_client_status status =
        hop_session_open(&session, address == NULL ? scratch_path(".twohop") : address, options);
    HOP_PUSH(test_arena(), open_sessions, open_count, session);
    at_test_end(close_at_end, session);
    ASSERT_OK(session, status);
    if (source != NULL)
        ASSERT_OK(session, hop_session_subscribe(session, source, NULL));
    return session;
}

hop_session *open_session(hop_session_mode mode, const char *source) {
    return open_session_at(NULL, HOP_SESSION(.mode = mode), source);
}

const ProtobufCMessage *job_labelled(const char *label) {
    Probe__Job *job = hop_arena_message(test_arena(), &probe__job__descriptor);
    job->label = (char *)label;
    return &job->base;
}

void send_label(hop_session *session, const char *destination, const char *label) {
    ASSERT_OK(session, hop_session_send(session, destination, "Run", job_labelled(label), NULL));
}

void fill(const char *destination, size_t count) {
    hop_client *client = NULL;
    hop_client_status status =
        hop_client_open(&client, scratch_path(".twohop"), HOP_CLIENT(.window = 1024));
    for (size_t number = 1; status == HOP_CLIENT_OK && number <= count; number++)
        status =
            hop_client_send(client, destination, "Run", job_labelled(text_of("%zu", number)), NULL);
    if (status == HOP_CLIENT_OK)
        status = hop_client_flush(client);
    const char *error = text_of("%s", hop_client_error(client));
    hop_client_close(client);
    cr_assert_eq(status, HOP_CLIENT_OK, "%s", error);
}

hop_received *receive_one(hop_session *session) {
    hop_received *received = NULL;
    /* Each assertion that passes is a round trip to the test runner. */
    if (hop_session_receive(session, PATIENCE_MS, &received) != HOP_CLIENT_OK || received == NULL)
        cr_assert_fail("nothing was received. The last error: %s", hop_session_error(session));
    return received;
}

const char *summary_of(const hop_received *received) {
    const Probe__Job *job = hop_received_message(received, &probe__job__descriptor);
    return text_of("%s#%u%s", job == NULL ? "no job" : job->label, hop_received_attempt(received),
                   hop_received_redelivered(received) ? "*" : "");
}

const char *receive_summaries(hop_session *session, size_t count) {
    const char *summaries = "";
    for (size_t index = 0; index < count; index++)
        summaries =
            text_of("%s%s%s", summaries, index == 0 ? "" : " ", summary_of(receive_one(session)));
    return summaries;
}

int64_t depth_of(const char *destination) {
    return number_at(destination_status(destination), "depth");
}

int64_t in_flight_of(const char *destination) {
    return number_at(destination_status(destination), "in_flight");
}

const char *consume_until_killed(hop_session_mode mode, const char *source, const char *last) {
    result finished = run_process(WORDS(DOOMED_CONSUMER, text_of("%d", (int)mode), source, last));
    errors_of(finished, 128 + SIGKILL);
    return finished.output;
}
