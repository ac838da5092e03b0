/* Sends messages to a queue or a topic while one session consumes them, and prints the seconds from
 * the first send to the last acknowledgement. With COPIES of 0 it is queue.jobs; otherwise it is
 * topic.news, whose subscriptions are called 0, 1, ...
 * Usage: session-driver ENDPOINT TALLY COUNT MODE SETTLE_EVERY COPIES */
#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"
#include "tests/bench/must.h"
#include "tests/bench/tally.h"
#include "workload.pb-c.h"

#include <inttypes.h>
#include <pthread.h>
#include <twohop/client.h>

#define WINDOW 1024

typedef struct {
    tally arrivals;
    uint64_t count;
    hop_session_mode mode;
    uint64_t settle_every;
    uint64_t copy_count;
    hop_client *client;
    hop_session *session;
} order;

static void check_client(const order *job, hop_client_status status) {
    must(status == HOP_CLIENT_OK, hop_client_error(job->client));
}

static void check_session(const order *job, hop_client_status status) {
    must(status == HOP_CLIENT_OK, hop_session_error(job->session));
}

static void *produce(void *argument) {
    const order *job = argument;
    uint8_t body[REFERENCE_BODY_SIZE] = {0};
    Workload__Parcel parcel = WORKLOAD__PARCEL__INIT;
    parcel.body = (ProtobufCBinaryData){sizeof body, body};
    const char *entrance = job->copy_count == 0 ? "queue.jobs" : "topic.news";
    for (uint64_t number = 0; number < job->count; number++) {
        label_write(body, (label){.number = number});
        check_client(job, hop_client_send(job->client, entrance, "Take", &parcel.base, NULL));
    }
    check_client(job, hop_client_flush(job->client));
    return NULL;
}

static void subscribe(const order *job) {
    if (job->copy_count == 0)
        check_session(job, hop_session_subscribe(job->session, "queue.jobs", NULL));
    for (uint64_t copy = 0; copy < job->copy_count; copy++) {
        char source[64];
        snprintf(source, sizeof source, "subscription.%" PRIu64, copy);
        check_session(job, hop_session_subscribe(job->session, source, NULL));
    }
}

static void receive_one(const order *job) {
    hop_received *received = NULL;
    check_session(job, hop_session_receive(job->session, HOP_DEFAULT_TIMEOUT_MS, &received));
    must(received != NULL, "a message has not arrived");
    const Workload__Parcel *parcel = hop_received_message(received, &workload__parcel__descriptor);
    must(parcel != NULL, "a message is no parcel");
    label arrived = label_read(hop_bytes_of_field(parcel->body));
    arrived.number +=
        job->count * strtoull(strchr(hop_received_destination(received), '.') + 1, NULL, 10);
    tally_note(job->arrivals, arrived);
}

static void consume(const order *job) {
    for (size_t done = 1; done <= job->arrivals.count; done++) {
        receive_one(job);
        if (job->settle_every != 0 &&
            (done % job->settle_every == 0 || done == job->arrivals.count))
            check_session(job, job->mode == HOP_TRANSACTED ? hop_session_commit(job->session)
                                                           : hop_session_acknowledge(job->session));
    }
    hop_session_close(job->session);
}

static hop_session_mode mode_named(const char *name) {
    static const char *const names[] = {[HOP_AUTO_ACKNOWLEDGE] = "auto",
                                        [HOP_CLIENT_ACKNOWLEDGE] = "client",
                                        [HOP_DUPS_OK_ACKNOWLEDGE] = "dups-ok",
                                        [HOP_NO_ACKNOWLEDGE] = "none",
                                        [HOP_TRANSACTED] = "transacted"};
    hop_session_mode mode = HOP_AUTO_ACKNOWLEDGE;
    while (mode < HOP_TRANSACTED && strcmp(names[mode], name) != 0)
        mode++;
    must(strcmp(names[mode], name) == 0, "there is no such mode");
    return mode;
}

int main(int argc, char **argv) {
    must(argc == 7, "session-driver takes six arguments");
    order job = {.arrivals = tally_open(argv[2]),
                 .count = strtoull(argv[3], NULL, 10),
                 .mode = mode_named(argv[4]),
                 .settle_every = strtoull(argv[5], NULL, 10),
                 .copy_count = strtoull(argv[6], NULL, 10)};
    check_client(&job, hop_client_open(&job.client, argv[1], HOP_CLIENT(.window = WINDOW)));
    check_session(&job, hop_session_open(&job.session, argv[1], HOP_SESSION(.mode = job.mode)));
    subscribe(&job);

    uint64_t began_ns = hop_system_steady_ns();
    pthread_t producer;
    must(pthread_create(&producer, NULL, produce, &job) == 0, "cannot start a thread");
    consume(&job);
    printf("%f\n", (double)(hop_system_steady_ns() - began_ns) / 1e9);
    pthread_join(producer, NULL);
    hop_client_close(job.client);
    return EXIT_SUCCESS;
}
