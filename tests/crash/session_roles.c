/* The programs of the sessions' kill storm. Each runs until SIGTERM, or fails.
 *
 *   crash-session publish        commits Jobs with the counts 1, 2, ... to topic.news, and at the
 *                                end prints how many
 *   crash-session move           moves each Job of subscription.moved to two queues, transacted
 *   crash-session record FILE    appends the count of each Job of subscription.recorded to FILE,
 *                                and then acknowledges it */
#include "probe.pb-c.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <twohop/client.h>
#include <unistd.h>

#define TIMEOUT_MS 200000
#define WAIT_MS 20
#define PUBLISHED_AT_ONCE 8
#define MOST_RECEIVED_AT_ONCE 23

static volatile sig_atomic_t is_stopping;

static void stop(int signal_number) {
    (void)signal_number;
    is_stopping = 1;
}

static hop_client_status publish(hop_session *session) {
    hop_client_status status = HOP_CLIENT_OK;
    Probe__Job job = PROBE__JOB__INIT;
    while (status == HOP_CLIENT_OK && !is_stopping) {
        for (size_t index = 0; status == HOP_CLIENT_OK && index < PUBLISHED_AT_ONCE; index++) {
            job.count++;
            status = hop_session_send(session, "topic.news", "Run", &job.base, NULL);
        }
        if (status == HOP_CLIENT_OK)
            status = hop_session_commit(session);
    }
    printf("%" PRIu32 "\n", job.count);
    return status;
}

/* `ledger` is -1 for the mover. */
static hop_client_status handle(hop_session *session, const hop_received *received, int ledger) {
    const Probe__Job *job = hop_received_message(received, &probe__job__descriptor);
    if (ledger >= 0)
        return dprintf(ledger, "%" PRIu32 "\n", job->count) > 0 ? HOP_CLIENT_OK
                                                                : HOP_CLIENT_EXCEPTION;
    hop_client_status status = hop_session_send(session, "queue.left", NULL, &job->base, NULL);
    return status == HOP_CLIENT_OK
               ? hop_session_send(session, "queue.right", NULL, &job->base, NULL)
               : status;
}

static hop_client_status handle_some(hop_session *session, size_t count, int ledger) {
    hop_client_status status = HOP_CLIENT_OK;
    for (; status == HOP_CLIENT_OK && count > 0; count--) {
        hop_received *received = NULL;
        status = hop_session_receive(session, WAIT_MS, &received);
        if (received == NULL)
            break;
        status = handle(session, received, ledger);
    }
    return status;
}

static hop_client_status consume(hop_session *session, const char *durable_name, int ledger) {
    hop_client_status status =
        hop_session_subscribe(session, "topic.news", HOP_SUBSCRIBE(.durable_name = durable_name));
    for (size_t round = 0; status == HOP_CLIENT_OK && !is_stopping; round++) {
        status = handle_some(session, round % MOST_RECEIVED_AT_ONCE + 1, ledger);
        if (status == HOP_CLIENT_OK)
            status = ledger < 0 ? hop_session_commit(session) : hop_session_acknowledge(session);
        if (status == HOP_CLIENT_ROLLED_BACK)
            status = HOP_CLIENT_OK;
    }
    return status;
}

int main(int argc, char **argv) {
    signal(SIGTERM, stop);
    bool records = argc == 3 && strcmp(argv[1], "record") == 0;
    int ledger = records ? open(argv[2], O_WRONLY | O_APPEND) : -1;
    if (records ? ledger < 0 : argc != 2)
        return EXIT_FAILURE;

    hop_session_mode mode = records ? HOP_CLIENT_ACKNOWLEDGE : HOP_TRANSACTED;
    hop_session *session = NULL;
    hop_client_status status =
        hop_session_open(&session, NULL, HOP_SESSION(.mode = mode, .timeout_ms = TIMEOUT_MS));
    if (status == HOP_CLIENT_OK)
        status = strcmp(argv[1], "publish") == 0
                     ? publish(session)
                     : consume(session, records ? "recorded" : "moved", ledger);
    if (status != HOP_CLIENT_OK)
        fprintf(stderr, "%s\n", hop_session_error(session));
    hop_session_close(session);
    return status == HOP_CLIENT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
