/* The destinations that clients make: subscriptions, and temporary queues.
 *
 *   vacant ─claim─▶ in use ─end─▶ ended ─its last message goes─▶ vacant
 *
 * They come and go, so each takes a place in the directory that an earlier one has left vacant. One
 * that has ended is retired and has no name. All that says which state it is in lies in its record,
 * so a transaction that fails undoes a claim or an end. */
#pragma once

#include "runtime/destinations/directory.h"

#define HOP_MAX_CLIENT_QUEUES 1024

typedef struct {
    const char *name;       /* Whole. */
    uint64_t owner;         /* The number of the producer that it ends with. 0 if it is durable. */
    const hop_queue *topic; /* NULL for a temporary queue. */
    const char *filter;
} hop_client_wish;

/* Returns a place that has been vacant since the last commit, or NULL at the limit. */
hop_queue *hop_client_queue_find_place(hop_directory *directory);

/* The texts of `wish` are copied to `arena`, which has to last until the place is next claimed. */
void hop_client_queue_claim(hop_queue *place, hop_client_wish wish, hop_arena *arena);

void hop_client_queue_end(hop_queue *queue);

/* Removes any one message of a queue that has none taken. Returns NULL if there is none. */
hop_message *hop_client_queue_shed(hop_queue *queue, hop_transaction *transaction);
