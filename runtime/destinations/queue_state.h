/* What a queue holds in memory, for queue.c and queue_reading.c alone. */
#pragma once

#include "runtime/destinations/queue.h"

typedef struct {
    hop_queue_record record;
    bool is_changed;
    uint64_t untried_cursor;
    uint64_t untried_taken_count;
    hop_slot retry_cursor;
    uint64_t ready_cursor; /* Like the record's `next_ready`. */
    uint64_t next_retry_tick;
    uint64_t next_scheduled_tick;
    uint64_t next_expiry_tick;
} queue_state;

struct hop_queue {
    queue_state state;
    queue_state committed;
    uint64_t inherited_mark; /* As the previous run left it. */

    /* The newest messages, which the open transaction has appended. Under load most messages are
     * taken in the turn that brings them, and these spare reading them back. One that it has
     * removed or changed since is NULL. */
    hop_message **fresh;
    size_t fresh_count;
};

static inline hop_store_key hop_queued_key(const hop_queue *queue, uint64_t position) {
    return HOP_KEY(HOP_KEY_QUEUED, queue->state.record.number, position);
}

static inline hop_store_key hop_retry_key(const hop_queue *queue, hop_slot slot) {
    return HOP_KEY(HOP_KEY_RETRY, queue->state.record.number, slot.retry_tick, slot.position);
}

/* Moves `slot` up to the next entry of the index of waits. Returns false if there is none. */
HOP_MUST_USE bool hop_queue_seek_waiting(const hop_queue *queue, hop_transaction *transaction,
                                         hop_slot *slot);
