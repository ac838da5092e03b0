/* Makes two-way calls, each caller one after the other, and prints the seconds that all took. The
 * tally gets each answer's label, and so its latency.
 * Usage: twohop-caller ENDPOINT CALLERS TALLY */
#include "runtime/base/clock.h"
#include "runtime/base/memory.h"
#include "tests/bench/must.h"
#include "tests/bench/tally.h"
#include "workload.pb-c.h"

#include <pthread.h>
#include <twohop/client.h>

typedef struct {
    hop_client *client;
    pthread_t thread;
    tally answers;
    uint64_t first_number;
    uint64_t step;
} caller;

static void *call_in_turn(void *argument) {
    const caller *self = argument;
    uint8_t body[REFERENCE_BODY_SIZE] = {0};
    Workload__Parcel parcel = WORKLOAD__PARCEL__INIT;
    parcel.body = (ProtobufCBinaryData){sizeof body, body};
    for (uint64_t number = self->first_number; number < self->answers.count; number += self->step) {
        label_write(body, (label){number, hop_system_steady_ns()});
        void *answer = NULL;
        hop_client_status status = hop_client_call(self->client, "in", "Reflect", &parcel.base,
                                                   &workload__parcel__descriptor, &answer, NULL);
        must(status == HOP_CLIENT_OK, hop_client_error(self->client));
        const Workload__Parcel *reflection = answer;
        tally_note(self->answers, label_read(hop_bytes_of_field(reflection->body)));
    }
    return NULL;
}

int main(int argc, char **argv) {
    must(argc == 4, "twohop-caller takes three arguments");
    uint64_t count = strtoull(argv[2], NULL, 10);
    tally answers = tally_open(argv[3]);
    caller *callers = hop_allocate(count, sizeof *callers);
    for (size_t index = 0; index < count; index++) {
        callers[index] = (caller){.answers = answers, .first_number = index, .step = count};
        must(hop_client_open(&callers[index].client, argv[1], NULL) == HOP_CLIENT_OK,
             "cannot reach the module");
    }

    uint64_t began_ns = hop_system_steady_ns();
    for (size_t index = 0; index < count; index++)
        must(pthread_create(&callers[index].thread, NULL, call_in_turn, &callers[index]) == 0,
             "cannot start a thread");
    for (size_t index = 0; index < count; index++)
        pthread_join(callers[index].thread, NULL);
    printf("%f\n", (double)(hop_system_steady_ns() - began_ns) / 1e9);

    for (size_t index = 0; index < count; index++)
        hop_client_close(callers[index].client);
    free(callers);
    return EXIT_SUCCESS;
}
