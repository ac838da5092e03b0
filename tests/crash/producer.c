/* Sends numbered messages until SIGTERM, and keeps the count of confirmed ones in a file, where it
 * outlasts a SIGKILL. Each message ends as a failed event whose error is "NUMBER/SEQUENCE".
 * Usage: crash-producer ENDPOINT NUMBER WINDOW COUNT_FILE */
#include "probe.pb-c.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <twohop/client.h>

#define TIMEOUT_MS 200000

static volatile sig_atomic_t is_stopping;

static void stop(int signal_number) {
    (void)signal_number;
    is_stopping = 1;
}

/* Some fail once on each hop, and some have a payload that is kept apart. */
static hop_client_status send_next(hop_client *client, const char *number, uint64_t sequence) {
    static uint8_t padding[5000];
    const char *stumble = sequence % 5 == 0 ? "once(fail) " : "";
    char script[128];
    snprintf(script, sizeof script, "%snext(%sreject(%s/%" PRIu64 "))", stumble, stumble, number,
             sequence);

    Probe__Job job = PROBE__JOB__INIT;
    job.script = script;
    job.padding = (ProtobufCBinaryData){sequence % 16 == 0 ? sizeof padding : 0, padding};
    return hop_client_send(client, "in", "Run", &job.base, NULL);
}

int main(int argc, char **argv) {
    signal(SIGTERM, stop);
    volatile uint64_t *confirmed =
        argc != 5 ? MAP_FAILED
                  : mmap(NULL, sizeof *confirmed, PROT_WRITE, MAP_SHARED, open(argv[4], O_RDWR), 0);
    if (confirmed == MAP_FAILED)
        return EXIT_FAILURE;
    puts("ready");
    fflush(stdout);

    uint32_t window = (uint32_t)strtoul(argv[3], NULL, 10);
    hop_client *client = NULL;
    hop_client_status status =
        hop_client_open(&client, argv[1], HOP_CLIENT(.window = window, .timeout_ms = TIMEOUT_MS));
    for (uint64_t sequence = 1; status == HOP_CLIENT_OK && !is_stopping; sequence++) {
        status = send_next(client, argv[2], sequence);
        *confirmed = hop_client_confirmed(client);
    }
    if (status == HOP_CLIENT_OK)
        status = hop_client_flush(client);
    *confirmed = hop_client_confirmed(client);
    if (status != HOP_CLIENT_OK)
        fprintf(stderr, "%s\n", hop_client_error(client));
    hop_client_close(client);
    return status == HOP_CLIENT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
