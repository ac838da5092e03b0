/* Sends the workload, and prints the seconds from the first send to the last acknowledgement.
 * Usage: twohop-driver DATA_DIRECTORY COUNT WINDOW */
#include "bindings/client/connection.h"
#include "runtime/base/clock.h"
#include "runtime/base/text.h"
#include "twohop/admin.pb-c.h"
#include "workload.pb-c.h"

#include <stdio.h>
#include <stdlib.h>
#include <twohop/client.h>

#define BODY_SIZE 256
#define TIMEOUT_MS 30000

static void must(bool has_worked, const char *cause) {
    if (has_worked)
        return;
    fprintf(stderr, "twohop-driver: %s\n", cause);
    exit(EXIT_FAILURE);
}

static const Twohop__Admin__Status *ask_status(hop_connection *connection, hop_arena *arena) {
    Twohop__Admin__Request question = TWOHOP__ADMIN__REQUEST__INIT;
    question.kind_case = TWOHOP__ADMIN__REQUEST__KIND_GET_STATUS;
    question.get_status = hop_arena_message(arena, &twohop__admin__get_status__descriptor);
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

/* Waits until the module holds no message, and returns how many the second handler has had. */
static uint64_t await_acknowledgements(hop_connection *connection) {
    uint64_t completed = 0;
    for (uint64_t depth = 1; depth > 0;) {
        hop_system_sleep_ms(1);
        hop_arena arena = {0};
        const Twohop__Admin__Status *status = ask_status(connection, &arena);
        depth = 0;
        for (size_t index = 0; index < status->n_destinations; index++) {
            depth += status->destinations[index]->depth;
            if (hop_text_equals(status->destinations[index]->name, "component.second"))
                completed = status->destinations[index]->completed;
        }
        hop_arena_free(&arena);
    }
    return completed;
}

int main(int argc, char **argv) {
    must(argc == 4, "usage: twohop-driver DATA_DIRECTORY COUNT WINDOW");
    uint64_t count = strtoull(argv[2], NULL, 10);
    uint32_t window = (uint32_t)strtoul(argv[3], NULL, 10);

    hop_error error;
    hop_connection *admin = hop_connection_open(argv[1], &error);
    must(admin != NULL, error.text);
    hop_client *client = NULL;
    hop_client_status status = hop_client_open(&client, argv[1], HOP_CLIENT(.window = window));

    uint8_t body[BODY_SIZE];
    memset(body, 'x', sizeof body);
    Workload__Parcel parcel = WORKLOAD__PARCEL__INIT;
    parcel.body = (ProtobufCBinaryData){sizeof body, body};

    uint64_t began_ns = hop_system_steady_ns();
    for (uint64_t sent = 0; sent < count && status == HOP_CLIENT_OK; sent++)
        status = hop_client_send(client, "in", "Take", &parcel.base, NULL);
    must(status == HOP_CLIENT_OK && hop_client_flush(client) == HOP_CLIENT_OK,
         hop_client_error(client));
    must(await_acknowledgements(admin) == count, "not every message arrived exactly once");
    printf("%f\n", (double)(hop_system_steady_ns() - began_ns) / 1e9);

    hop_client_close(client);
    hop_connection_close(admin);
    return EXIT_SUCCESS;
}
