/* Turns each approved decision into a payment. Taking the one and sending the other are one
 * transaction, so nobody is paid twice or not at all, whenever this program dies.
 * Usage: credit-payer [DATA_DIRECTORY | tcp://HOST:PORT] */
#include <stdio.h>
#include <stdlib.h>
#include <twohop/client.h>

#include "decisions.pb-c.h"

/* A real one would wait with HOP_WAIT_FOR_EVER. */
#define PATIENCE_MS 1000

static hop_client_status pay(hop_session *session, hop_received *received) {
    const Credit__Decision *decision =
        hop_received_message(received, &credit__decision__descriptor);
    if (decision == NULL || *decision->account == '\0') {
        printf("attempt %u finds no account: rolling back\n", hop_received_attempt(received));
        return hop_session_rollback(session);
    }

    Credit__Payment payment = CREDIT__PAYMENT__INIT;
    payment.account = decision->account;
    payment.amount = decision->amount;
    hop_client_status status =
        hop_session_send(session, "queue.payments", "Pay", &payment.base, NULL);
    if (status == HOP_CLIENT_OK)
        status = hop_session_commit(session);
    if (status == HOP_CLIENT_OK)
        printf("paid %u for %s\n", decision->amount, decision->id);
    return status;
}

static hop_client_status pay_all(hop_session *session) {
    hop_client_status status = hop_session_subscribe(session, "subscription.payouts", NULL);
    /* What a lost connection has rolled back simply comes again. */
    while (status == HOP_CLIENT_OK || status == HOP_CLIENT_ROLLED_BACK) {
        hop_received *received = NULL;
        status = hop_session_receive(session, PATIENCE_MS, &received);
        if (received == NULL)
            break;
        status = pay(session, received);
    }
    return status;
}

int main(int argc, char **argv) {
    hop_session *session = NULL;
    hop_client_status status =
        hop_session_open(&session, argc > 1 ? argv[1] : NULL, HOP_SESSION(.mode = HOP_TRANSACTED));
    if (status == HOP_CLIENT_OK)
        status = pay_all(session);
    if (status != HOP_CLIENT_OK)
        fprintf(stderr, "credit-payer: %s\n", hop_session_error(session));
    hop_session_close(session);
    return status == HOP_CLIENT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
