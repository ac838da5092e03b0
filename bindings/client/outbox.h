/* A producer's unconfirmed messages, oldest first, and how many of them are on their way. A zeroed
 * outbox is empty. */
#pragma once

#include "bindings/client/parcel.h"

typedef struct hop_outbox_item hop_outbox_item;

typedef struct {
    hop_outbox_item *first;
    hop_outbox_item *last;
    hop_outbox_item *first_unsent;
    size_t count;
    size_t size;
    size_t sent_count;
} hop_outbox;

/* Adds a copy of a parcel that has been checked. */
void hop_outbox_add(hop_outbox *outbox, const hop_parcel_draft *parcel);

/* Points `batch` at the next unsent messages that fit in a frame, or at one large one. */
void hop_outbox_fill_batch(const hop_outbox *outbox, Twohop__Wire__Batch *batch, hop_arena *arena);
void hop_outbox_mark_sent(hop_outbox *outbox, size_t count);

/* Makes every message unsent again. */
void hop_outbox_rewind(hop_outbox *outbox);

/* Frees the oldest `count`, which must exist. */
void hop_outbox_drop(hop_outbox *outbox, size_t count);
