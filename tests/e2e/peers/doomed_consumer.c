/* Prints the label of each Job that it receives, and is killed by the one that is labelled LAST.
 * Usage: doomed-consumer MODE_NUMBER SOURCE LAST */
#include "probe.pb-c.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <twohop/client.h>

static hop_client_status consume(hop_session *session, const char *last) {
    for (;;) {
        hop_received *received = NULL;
        hop_client_status status = hop_session_receive(session, HOP_WAIT_FOR_EVER, &received);
        if (status != HOP_CLIENT_OK)
            return status;
        const Probe__Job *job = hop_received_message(received, &probe__job__descriptor);
        printf("%s ", job->label);
        fflush(stdout);
        if (strcmp(job->label, last) == 0)
            raise(SIGKILL);
    }
}

int main(int argc, char **argv) {
    if (argc != 4)
        return EXIT_FAILURE;
    hop_session_mode mode = (hop_session_mode)strtol(argv[1], NULL, 10);
    hop_session *session = NULL;
    if (hop_session_open(&session, NULL, HOP_SESSION(.mode = mode)) != HOP_CLIENT_OK ||
        hop_session_subscribe(session, argv[2], NULL) != HOP_CLIENT_OK ||
        consume(session, argv[3]) != HOP_CLIENT_OK)
        fprintf(stderr, "%s\n", hop_session_error(session));
    hop_session_close(session);
    return EXIT_FAILURE;
}
