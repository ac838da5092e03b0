/* Stands between one client and the test's engine, and loses the frames that it is told to. */
#pragma once

#include "runtime/base/attributes.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct frame_relay frame_relay;

typedef enum {
    LOSE_NOTHING,
    LOSE_COMMIT,
    LOSE_COMMIT_REPLY,
    LOSE_DELIVERIES,
    LOSE_OFFER_REPLY,
    LOSE_RECEIPTS, /* Not the next alone, but each. */
} relay_loss;

/* It ends with the test. */
HOP_NEVER_NULL frame_relay *frame_relay_start(void);
const char *frame_relay_endpoint(const frame_relay *self);

/* Loses the next such frame. If `then_all`, every later one too, until this is called again. */
void frame_relay_lose(frame_relay *self, relay_loss loss, bool then_all);
/* Of that kind, since that call. */
size_t frame_relay_lost_count(const frame_relay *self);
