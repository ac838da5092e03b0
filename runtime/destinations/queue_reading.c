/* The part of a queue that only looks. */
#include "runtime/destinations/queue_state.h"
#include "runtime/store/record.h"

hop_message *hop_queue_at(const hop_queue *queue, hop_transaction *transaction, uint64_t position) {
    return hop_record_get(transaction, hop_queued_key(queue, position),
                          &twohop__store__message__descriptor);
}

hop_message *hop_queue_read(const hop_queue *queue, hop_transaction *transaction, hop_slot slot) {
    return hop_record_require(transaction, hop_queued_key(queue, slot.position),
                              &twohop__store__message__descriptor);
}

hop_message *hop_queue_peek(const hop_queue *queue, hop_transaction *transaction,
                            uint64_t *position) {
    hop_store_key key = hop_queued_key(queue, *position);
    hop_message *message =
        hop_record_seek(transaction, &key, 1, &twohop__store__message__descriptor);
    *position = hop_key_number(hop_key_bytes(&key), 1);
    return message;
}

hop_message *hop_queue_peek_scheduled(const hop_queue *queue, hop_transaction *transaction,
                                      uint64_t *due_tick, uint64_t *id_number) {
    hop_store_key key =
        HOP_KEY(HOP_KEY_SCHEDULED, queue->state.record.number, *due_tick, *id_number);
    hop_message *message =
        hop_record_seek(transaction, &key, 1, &twohop__store__message__descriptor);
    *due_tick = message == NULL ? HOP_NEVER : hop_key_number(hop_key_bytes(&key), 1);
    *id_number = hop_key_number(hop_key_bytes(&key), 2);
    return message;
}

const hop_message *hop_queue_oldest(const hop_queue *queue, hop_transaction *transaction) {
    uint64_t position = 0;
    return hop_queue_peek(queue, transaction, &position);
}

bool hop_queue_seek_waiting(const hop_queue *queue, hop_transaction *transaction, hop_slot *slot) {
    hop_store_key key = hop_retry_key(queue, *slot);
    if (!hop_record_seek_key(transaction, &key, 1))
        return false;
    slot->retry_tick = hop_key_number(hop_key_bytes(&key), 1);
    slot->position = hop_key_number(hop_key_bytes(&key), 2);
    return true;
}

bool hop_queue_find_waiting(const hop_queue *queue, hop_transaction *transaction, uint64_t tick,
                            uint64_t *position) {
    hop_slot slot = {.position = *position, .retry_tick = tick};
    if (!hop_queue_seek_waiting(queue, transaction, &slot) || slot.retry_tick != tick)
        return false;
    *position = slot.position;
    return true;
}

void hop_queue_place_stand_in(const hop_queue *queue, hop_transaction *transaction, hop_slot slot,
                              hop_message *message) {
    hop_bytes key = {0};
    if (*message->damaged_record == '\0')
        return;
    message->retry_tick = slot.retry_tick;
    if (hop_record_get_bytes(transaction, hop_retry_key(queue, slot), &key) && key.size > 0) {
        message->key = hop_arena_text(hop_transaction_arena(transaction), key);
        message->lined_tick = 1;
    }
}

hop_message *hop_queue_next_locked(const hop_queue *queue, hop_transaction *transaction,
                                   uint64_t owner, hop_slot *slot) {
    slot->retry_tick = HOP_LOCKED_TICK + owner;
    if (queue->state.record.locked == 0 ||
        !hop_queue_find_waiting(queue, transaction, slot->retry_tick, &slot->position))
        return NULL;
    hop_message *message = hop_queue_read(queue, transaction, *slot);
    if (message == NULL)
        return NULL;
    hop_queue_place_stand_in(queue, transaction, *slot, message);
    slot->expiry_tick = message->expiry_tick;
    return message;
}

/* Returns the end of the queue if no message lies there or further on. */
static uint64_t position_from(const hop_queue *queue, hop_transaction *transaction, uint64_t from) {
    hop_store_key key = hop_queued_key(queue, from);
    return hop_record_seek_key(transaction, &key, 1) ? hop_key_number(hop_key_bytes(&key), 1)
                                                     : queue->state.record.next_position;
}

uint64_t hop_queue_first_position(const hop_queue *queue, hop_transaction *transaction) {
    return position_from(queue, transaction, 0);
}

/* The store only seeks forward, so this halves the range in which the last one can lie. */
uint64_t hop_queue_last_position(const hop_queue *queue, hop_transaction *transaction) {
    uint64_t last = hop_queue_first_position(queue, transaction);
    for (uint64_t end = queue->state.record.next_position; last + 1 < end;) {
        uint64_t middle = last + (end - last) / 2;
        uint64_t found = position_from(queue, transaction, middle);
        if (found < end)
            last = found;
        else
            end = middle;
    }
    return last;
}

uint64_t hop_queue_inner_position(const hop_queue *queue, hop_transaction *transaction,
                                  double fraction) {
    uint64_t first = hop_queue_first_position(queue, transaction);
    uint64_t span = hop_queue_last_position(queue, transaction) - first;
    return position_from(queue, transaction, first + (uint64_t)(fraction * (double)span));
}
