/* Stands between one client and the test's engine, and loses the frames that it is told to. */
#pragma once

#include "runtime/base/attributes.h"

#include <stdbool.h>

typedef struct session_relay session_relay;

typedef enum {
    LOSE_NOTHING,
    LOSE_COMMIT,
    LOSE_COMMIT_REPLY,
    LOSE_DELIVERIES,
    LOSE_OFFER_REPLY,
} relay_loss;

/* It ends with the test. */
HOP_NEVER_NULL session_relay *session_relay_start(void);
const char *session_relay_endpoint(const session_relay *self);

/* Loses the next such frame. If `then_all`, every later one too, until this is called again. */
void session_relay_lose(session_relay *self, relay_loss loss, bool then_all);
bool session_relay_has_lost(const session_relay *self);
