/* The messages that have reached a session. Each goes through three lists in turn: fetched ahead,
 * unsettled, settled. They lie in the memory of the frame that brought them, which is freed with
 * the last of them. */
#pragma once

#include "runtime/base/arena.h"
#include "twohop/wire.pb-c.h"

#include <sys/queue.h>
#include <twohop/client.h>

typedef struct {
    hop_arena arena;
    size_t user_count;
} hop_frame;

struct hop_received {
    TAILQ_ENTRY(hop_received) link;
    hop_frame *frame;
    const Twohop__Wire__Deliveries__Delivery *delivery;
    const struct hop_inbox *unsettled_in; /* NULL unless it is unsettled. */
    uint64_t lease;
    uint64_t expiry_ms; /* In steady time. May be HOP_NEVER. */
};

TAILQ_HEAD(hop_received_list, hop_received);

typedef struct hop_inbox {
    struct hop_received_list ahead;
    struct hop_received_list unsettled;
    struct hop_received_list settled;
    size_t unsettled_count;
    hop_frame *next_frame;
} hop_inbox;

/* An inbox must not move. */
void hop_inbox_open(hop_inbox *inbox);
void hop_inbox_close(hop_inbox *inbox);

/* Returns an empty arena to read a reply into. The next call empties it again, unless
 * hop_inbox_add has kept it. */
HOP_NEVER_NULL hop_arena *hop_inbox_next_arena(hop_inbox *inbox);

/* `deliveries` are in that arena, and each has a message. */
void hop_inbox_add(hop_inbox *inbox, const Twohop__Wire__Deliveries *deliveries, uint64_t now_ms);

/* Makes the first message that is ahead unsettled, and returns it. NULL if there is none. */
hop_received *hop_inbox_take(hop_inbox *inbox);

void hop_inbox_settle(hop_inbox *inbox, hop_received *received);
void hop_inbox_settle_all(hop_inbox *inbox);

/* Lets all that is ahead from `destination` expire. */
void hop_inbox_expire_from(hop_inbox *inbox, const char *destination);

void hop_inbox_free_ahead(hop_inbox *inbox);
void hop_inbox_free_settled(hop_inbox *inbox);
