/* Sends a few applications to the credit service.
 * Usage: credit-sender [DATA_DIRECTORY | tcp://HOST:PORT] */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <twohop/client.h>

#include "credit.pb-c.h"

static const struct {
    char *id;
    char *first_name;
    char *last_name;
    uint32_t amount;
} applications[] = {
    {"E-1", "Employee", "One", 5000},
    {"E-3", "Employee", "Three", 20000},
    {"X-9", "Someone", "Else", 100},
};

static hop_client_status send_applications(hop_client *client) {
    for (size_t index = 0; index < sizeof applications / sizeof *applications; index++) {
        Credit__Employee employee = CREDIT__EMPLOYEE__INIT;
        employee.id = applications[index].id;
        employee.first_name = applications[index].first_name;
        employee.last_name = applications[index].last_name;
        employee.amount = applications[index].amount;

        hop_client_status status =
            hop_client_send(client, "applications", "Apply", &employee.base, NULL);
        if (status != HOP_CLIENT_OK)
            return status;
    }
    /* With a window, a message is safe only once a flush has succeeded. */
    return hop_client_flush(client);
}

int main(int argc, char **argv) {
    hop_client *client = NULL;
    hop_client_status status =
        hop_client_open(&client, argc > 1 ? argv[1] : NULL, HOP_CLIENT(.window = 64));
    if (status == HOP_CLIENT_OK)
        status = send_applications(client);
    if (status != HOP_CLIENT_OK)
        fprintf(stderr, "credit-sender: %s\n", hop_client_error(client));
    printf("%" PRIu64 " applications are stored\n", hop_client_confirmed(client));
    hop_client_close(client);
    return status == HOP_CLIENT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
