/* Sends the workload to twohop, and prints the seconds from the first send to the last
 * acknowledgement. That is when the module holds no more than LEFT messages. A RATE of 0 is none.
 * The keys go round from KEYS to just below twice that.
 * Usage: twohop-driver DATA_DIRECTORY ENDPOINT COUNT WINDOW BODY_SIZE PRODUCERS RATE KEYS LEFT */
#include "bindings/client/connection.h"
#include "runtime/base/clock.h"
#include "runtime/base/memory.h"
#include "tests/bench/must.h"
#include "tests/bench/tally.h"
#include "twohop/admin.pb-c.h"
#include "workload.pb-c.h"

#include <pthread.h>
#include <time.h>
#include <twohop/client.h>

#define TIMEOUT_MS 30000
#define NS_PER_SECOND (1000 * HOP_NS_PER_MS)

/* Asking for the status must not take much of the engine's time. */
#define MESSAGES_PER_MS_OF_PAUSE 10000

typedef struct {
    const char *data_directory;
    const char *endpoint;
    uint64_t count;
    uint64_t window;
    uint64_t body_size;
    uint64_t producer_count;
    uint64_t rate;
    uint64_t key_count;
    uint64_t left_count;
    uint64_t began_ns;
} order;

typedef struct {
    const order *order;
    uint64_t first_number;
    hop_client *client;
    pthread_t thread;
} producer;

static const Twohop__Admin__Status *ask_status(hop_connection *connection, hop_arena *arena) {
    Twohop__Admin__Request question = TWOHOP__ADMIN__REQUEST__INIT;
    question.kind_case = TWOHOP__ADMIN__REQUEST__KIND_GET_STATUS;
    question.get_status = hop_arena_message(arena, &twohop__admin__nothing__descriptor);
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_ADMIN;
    request.admin = hop_field_of_bytes(hop_arena_pack(arena, &question.base));

    hop_error error;
    const Twohop__Wire__Reply *reply =
        hop_connection_ask(connection, &request, TIMEOUT_MS, arena, &error);
    must(reply != NULL, error.text);
    const Twohop__Admin__Response *response = hop_arena_unpack(
        arena, &twohop__admin__response__descriptor, hop_bytes_of_field(reply->admin));
    return response->status;
}

static uint64_t count_messages(hop_connection *connection) {
    hop_arena arena = {0};
    const Twohop__Admin__Status *status = ask_status(connection, &arena);
    uint64_t count = 0;
    for (size_t index = 0; index < status->n_destinations; index++)
        count += status->destinations[index]->depth;
    hop_arena_free(&arena);
    return count;
}

static void await_acknowledgements(hop_connection *connection, uint64_t left_count) {
    for (uint64_t count; (count = count_messages(connection)) > left_count;)
        hop_system_sleep_ms(1 + (count - left_count) / MESSAGES_PER_MS_OF_PAUSE);
}

/* Latency counts from when a message was due, so that a stalled producer cannot hide any. */
static uint64_t await_due_time(const order *job, uint64_t number) {
    if (job->rate == 0)
        return 0;
    uint64_t due_ns = job->began_ns + number * NS_PER_SECOND / job->rate;
    struct timespec due = hop_timespec_of(due_ns);
    /* Even a sleep that is over sets a timer, and that would keep a late producer late. */
    if (hop_system_steady_ns() < due_ns)
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    return due_ns;
}

static void check(const producer *self, hop_client_status status) {
    must(status == HOP_CLIENT_OK, hop_client_error(self->client));
}

static void *produce(void *argument) {
    const producer *self = argument;
    const order *job = self->order;
    Workload__Parcel parcel = WORKLOAD__PARCEL__INIT;
    parcel.body = (ProtobufCBinaryData){job->body_size, hop_allocate(1, job->body_size)};
    for (uint64_t number = self->first_number; number < job->count; number += job->producer_count) {
        label_write(parcel.body.data, (label){number, await_due_time(job, number)});
        parcel.key = job->key_count == 0 ? 0 : job->key_count + number % job->key_count;
        check(self, hop_client_send(self->client, "in", "Take", &parcel.base, NULL));
    }
    check(self, hop_client_flush(self->client));
    free(parcel.body.data);
    return NULL;
}

static order read_order(int argc, char **argv) {
    must(argc == 10, "twohop-driver takes nine arguments");
    order job = {.data_directory = argv[1], .endpoint = argv[2]};
    uint64_t *numbers[] = {&job.count, &job.window,    &job.body_size, &job.producer_count,
                           &job.rate,  &job.key_count, &job.left_count};
    for (size_t index = 0; index < HOP_COUNT(numbers); index++)
        *numbers[index] = strtoull(argv[3 + index], NULL, 10);
    return job;
}

static producer *connect_producers(const order *job) {
    producer *producers = hop_allocate(job->producer_count, sizeof *producers);
    for (size_t index = 0; index < job->producer_count; index++) {
        producer *next = &producers[index];
        *next = (producer){.order = job, .first_number = index};
        check(next, hop_client_open(&next->client, job->endpoint,
                                    HOP_CLIENT(.window = (uint32_t)job->window)));
    }
    return producers;
}

int main(int argc, char **argv) {
    order job = read_order(argc, argv);
    hop_error error;
    hop_connection *admin = hop_connection_open(job.data_directory, (hop_keys){0}, &error);
    must(admin != NULL, error.text);
    producer *producers = connect_producers(&job);

    job.began_ns = hop_system_steady_ns();
    for (size_t index = 0; index < job.producer_count; index++)
        must(pthread_create(&producers[index].thread, NULL, produce, &producers[index]) == 0,
             "cannot start a thread");
    for (size_t index = 0; index < job.producer_count; index++)
        pthread_join(producers[index].thread, NULL);
    await_acknowledgements(admin, job.left_count);
    printf("%f\n", (double)(hop_system_steady_ns() - job.began_ns) / NS_PER_SECOND);

    for (size_t index = 0; index < job.producer_count; index++)
        hop_client_close(producers[index].client);
    free(producers);
    hop_connection_close(admin);
    return EXIT_SUCCESS;
}
