#include "runtime/destinations/queue.h"

#include "runtime/base/bounds.h"
#include "runtime/destinations/queue_state.h"
#include "runtime/store/record.h"

hop_queue *hop_queue_new(const hop_queue_record *record, hop_arena *arena) {
    hop_queue *queue = HOP_NEW(arena, hop_queue);
    queue->state.record = *record;
    queue->state.untried_cursor = record->first_untried;
    queue->committed = queue->state;
    queue->inherited_mark = record->mark;
    return queue;
}

const hop_queue_record *hop_queue_record_of(const hop_queue *queue) {
    return &queue->state.record;
}

const hop_queue_record *hop_queue_committed_record(const hop_queue *queue) {
    return &queue->committed.record;
}

hop_queue_record *hop_queue_amend(hop_queue *queue) {
    queue->state.is_changed = true;
    return &queue->state.record;
}

static hop_store_key expiry_key(const hop_queue *queue, uint64_t tick, uint64_t position) {
    return HOP_KEY(HOP_KEY_EXPIRY, queue->state.record.number, tick, position);
}

static void index_expiry(hop_queue *queue, hop_transaction *transaction, uint64_t tick,
                         uint64_t position) {
    hop_record_put_bytes(transaction, expiry_key(queue, tick, position), (hop_bytes){0});
    queue->state.next_expiry_tick = hop_min(queue->state.next_expiry_tick, tick);
}

static void put_message(hop_queue *queue, hop_transaction *transaction, uint64_t position,
                        const hop_message *message) {
    hop_message_put(transaction, hop_queued_key(queue, position), message);
    if (message->expiry_tick != 0)
        index_expiry(queue, transaction, message->expiry_tick, position);
    if (message->retry_tick == 0)
        return;
    hop_slot slot = {.position = position, .retry_tick = message->retry_tick};
    /* The entry repeats the key, so that damage to the message does not block its line. */
    size_t key_size = hop_message_is_in_line(message) ? strlen(message->key) + 1 : 0;
    hop_record_put_bytes(transaction, hop_retry_key(queue, slot),
                         hop_bytes_at(message->key, key_size));
    ++*hop_wait_count(hop_queue_amend(queue), slot.retry_tick);
    queue->state.next_retry_tick = hop_min(queue->state.next_retry_tick, slot.retry_tick);
}

void hop_queue_append(hop_queue *queue, hop_transaction *transaction, const hop_message *message) {
    hop_queue_record *record = hop_queue_amend(queue);
    put_message(queue, transaction, record->next_position, message);
    hop_arena *arena = hop_transaction_arena(transaction);
    hop_message *copy = hop_arena_take(arena, sizeof *copy);
    *copy = *message;
    HOP_PUSH(arena, queue->fresh, queue->fresh_count, copy);
    record->next_position++;
    record->depth++;
}

void hop_queue_schedule(hop_queue *queue, hop_transaction *transaction, const hop_message *message,
                        uint64_t due_tick) {
    hop_queue_record *record = hop_queue_amend(queue);
    hop_store_key key = HOP_KEY(HOP_KEY_SCHEDULED, record->number, due_tick, message->id_number);
    hop_record_put(transaction, key, &message->base);
    record->scheduled++;
    record->depth++;
    queue->state.next_scheduled_tick = hop_min(queue->state.next_scheduled_tick, due_tick);
}

uint64_t hop_queue_next_untried(const hop_queue *queue) {
    return queue->state.untried_cursor < queue->state.record.next_position ? 0 : HOP_NEVER;
}

uint64_t hop_queue_next_ready(const hop_queue *queue) {
    const queue_state *state = &queue->state;
    return state->record.ready > 0 && state->ready_cursor < state->record.next_ready ? 0
                                                                                     : HOP_NEVER;
}

uint64_t hop_queue_next_retry(const hop_queue *queue) {
    return queue->state.record.retrying > 0 ? queue->state.next_retry_tick : HOP_NEVER;
}

uint64_t hop_queue_next_scheduled(const hop_queue *queue) {
    return queue->state.record.scheduled > 0 ? queue->state.next_scheduled_tick : HOP_NEVER;
}

uint64_t hop_queue_next_expiry(const hop_queue *queue) {
    return queue->state.record.depth > 0 ? queue->state.next_expiry_tick : HOP_NEVER;
}

bool hop_queue_may_have_begun(const hop_queue *queue, hop_slot slot) {
    return slot.retry_tick == 0 && slot.position < queue->inherited_mark;
}

/* The mark covers untried messages. One that was recalled is a retry, though it has never run. */
static void flag_if_begun(const hop_queue *queue, hop_slot slot, hop_message *message) {
    message->interrupted |= hop_queue_may_have_begun(queue, slot) ||
                            (message->out_in_start != 0 && message->attempts == 0);
}

static void note_taken(const hop_queue *queue, hop_slot *slot, hop_message *message) {
    flag_if_begun(queue, *slot, message);
    slot->expiry_tick = message->expiry_tick;
}

static void release(hop_queue *queue, hop_transaction *transaction, hop_slot slot) {
    if (slot.retry_tick == 0) {
        queue->state.untried_taken_count--;
        return;
    }
    hop_record_remove(transaction, hop_retry_key(queue, slot));
    --*hop_wait_count(hop_queue_amend(queue), slot.retry_tick);
}

static hop_message **fresh_place(const hop_queue *queue, uint64_t position) {
    uint64_t end = queue->state.record.next_position;
    return position < end && end - position <= queue->fresh_count
               ? &queue->fresh[queue->fresh_count - (end - position)]
               : NULL;
}

static hop_message *find_fresh(const hop_queue *queue, uint64_t position) {
    hop_message **place = fresh_place(queue, position);
    return place == NULL ? NULL : *place;
}

static void spoil_fresh(const hop_queue *queue, uint64_t position) {
    hop_message **place = fresh_place(queue, position);
    if (place != NULL)
        *place = NULL;
}

/* Moves `position` up to the first message from there on, and returns that, or NULL. */
static hop_message *find_message(const hop_queue *queue, hop_transaction *transaction,
                                 uint64_t *position) {
    hop_message *message = find_fresh(queue, *position);
    if (message != NULL)
        return message;

    message = hop_queue_peek(queue, transaction, position);
    if (message == NULL || *position < queue->state.record.next_position)
        return message;
    hop_store_key key = hop_queued_key(queue, *position);
    hop_record_condemn(transaction, hop_key_bytes(&key), "lies beyond the end of its queue");
    return NULL;
}

hop_message *hop_queue_take_untried(hop_queue *queue, hop_transaction *transaction,
                                    hop_slot *slot) {
    queue_state *state = &queue->state;
    *slot = (hop_slot){.position = state->untried_cursor};
    hop_message *message = find_message(queue, transaction, &slot->position);
    if (message == NULL) {
        state->untried_cursor = state->record.next_position;
        return NULL;
    }
    state->untried_cursor = slot->position + 1;
    if (message->retry_tick != 0)
        return NULL;

    note_taken(queue, slot, message);
    state->untried_taken_count++;
    hop_queue_amend(queue)->mark = hop_max(state->record.mark, state->untried_cursor);
    return message;
}

static hop_message *take_waiting(hop_queue *queue, hop_transaction *transaction, hop_slot *slot) {
    hop_message *message = hop_queue_at(queue, transaction, slot->position);
    if (message == NULL) { /* It was damaged, and its stand-in has been taken as untried. */
        release(queue, transaction, *slot);
        return NULL;
    }
    hop_queue_place_stand_in(queue, transaction, *slot, message);
    note_taken(queue, slot, message);
    return message;
}

hop_message *hop_queue_take_retry(hop_queue *queue, hop_transaction *transaction, uint64_t tick,
                                  hop_slot *slot) {
    queue_state *state = &queue->state;
    *slot = state->retry_cursor;
    bool is_there = hop_queue_seek_waiting(queue, transaction, slot);
    state->next_retry_tick = is_there ? slot->retry_tick : HOP_NEVER;
    if (!is_there || slot->retry_tick > tick)
        return NULL;

    state->retry_cursor =
        (hop_slot){.retry_tick = slot->retry_tick, .position = slot->position + 1};
    return take_waiting(queue, transaction, slot);
}

hop_message *hop_queue_take_ready(hop_queue *queue, hop_transaction *transaction, hop_slot *slot) {
    queue_state *state = &queue->state;
    *slot = (hop_slot){.retry_tick = HOP_READY_TICK + state->ready_cursor};
    if (!hop_queue_seek_waiting(queue, transaction, slot) || slot->retry_tick >= HOP_RESUMED_TICK) {
        state->ready_cursor = state->record.next_ready;
        return NULL;
    }
    state->ready_cursor = slot->retry_tick - HOP_READY_TICK + 1;
    return take_waiting(queue, transaction, slot);
}

void hop_queue_unschedule(hop_queue *queue, hop_transaction *transaction, uint64_t due_tick,
                          uint64_t id_number) {
    hop_queue_record *record = hop_queue_amend(queue);
    hop_record_remove(transaction, HOP_KEY(HOP_KEY_SCHEDULED, record->number, due_tick, id_number));
    record->scheduled--;
    record->depth--;
}

hop_message *hop_queue_pop_scheduled(hop_queue *queue, hop_transaction *transaction, uint64_t tick,
                                     uint64_t *due_tick) {
    uint64_t id_number = 0;
    *due_tick = 0;
    hop_message *message = hop_queue_peek_scheduled(queue, transaction, due_tick, &id_number);
    queue->state.next_scheduled_tick = *due_tick;
    if (message == NULL || *due_tick > tick)
        return NULL;
    hop_queue_unschedule(queue, transaction, *due_tick, id_number);
    return message;
}

bool hop_queue_pop_expiry(hop_queue *queue, hop_transaction *transaction, uint64_t tick,
                          uint64_t *position) {
    hop_store_key key = expiry_key(queue, 0, 0);
    queue->state.next_expiry_tick = hop_record_seek_key(transaction, &key, 1)
                                        ? hop_key_number(hop_key_bytes(&key), 1)
                                        : HOP_NEVER;
    if (queue->state.next_expiry_tick > tick)
        return false;
    *position = hop_key_number(hop_key_bytes(&key), 2);
    hop_record_remove(transaction, key);
    return true;
}

bool hop_queue_has_untaken(const hop_queue *queue) {
    return hop_queue_next_scheduled(queue) != HOP_NEVER ||
           hop_queue_next_retry(queue) != HOP_NEVER || hop_queue_next_untried(queue) != HOP_NEVER;
}

hop_message *hop_queue_evict(hop_queue *queue, hop_transaction *transaction, uint64_t *due_tick) {
    if (hop_queue_next_scheduled(queue) != HOP_NEVER)
        return hop_queue_pop_scheduled(queue, transaction, HOP_NEVER, due_tick);
    *due_tick = 0;
    hop_slot slot = {0};
    hop_message *message = hop_queue_next_retry(queue) != HOP_NEVER
                               ? hop_queue_take_retry(queue, transaction, HOP_NEVER, &slot)
                               : hop_queue_take_untried(queue, transaction, &slot);
    if (message != NULL)
        hop_queue_remove(queue, transaction, slot);
    return message;
}

static bool is_taken(const hop_queue *queue, hop_slot slot) {
    const queue_state *state = &queue->state;
    if (slot.retry_tick == 0)
        return slot.position < state->untried_cursor;
    if (hop_tick_is_ready(slot.retry_tick))
        return slot.retry_tick - HOP_READY_TICK < state->ready_cursor;
    if (slot.retry_tick == state->retry_cursor.retry_tick)
        return slot.position < state->retry_cursor.position;
    return slot.retry_tick < state->retry_cursor.retry_tick || slot.retry_tick >= HOP_PARKED_TICK;
}

bool hop_queue_is_taken(const hop_queue *queue, uint64_t position, const hop_message *message) {
    return is_taken(queue, (hop_slot){.position = position, .retry_tick = message->retry_tick});
}

void hop_queue_withdraw(hop_queue *queue, hop_transaction *transaction, uint64_t position,
                        hop_message *message) {
    hop_slot slot = {.position = position, .retry_tick = message->retry_tick};
    note_taken(queue, &slot, message);
    queue->state.untried_taken_count += slot.retry_tick == 0;
    hop_queue_remove(queue, transaction, slot);
}

hop_message *hop_queue_take_at(hop_queue *queue, hop_transaction *transaction, uint64_t position,
                               uint64_t tick, hop_slot *slot, uint64_t *due_tick) {
    *due_tick = HOP_NEVER;
    hop_slot found = {.position = position};
    hop_message *message = find_message(queue, transaction, &found.position);
    if (message == NULL || found.position != position)
        return NULL;
    found.retry_tick = message->retry_tick;
    if (is_taken(queue, found))
        return NULL;
    *due_tick = hop_tick_is_ready(found.retry_tick) ? tick : found.retry_tick;
    if (*due_tick > tick)
        return NULL;

    flag_if_begun(queue, found, message);
    queue->state.untried_taken_count += found.retry_tick == 0;
    hop_queue_postpone(queue, transaction, found, message, HOP_PARKED_TICK);
    *slot = (hop_slot){
        .position = position, .retry_tick = HOP_PARKED_TICK, .expiry_tick = message->expiry_tick};
    return message;
}

void hop_queue_unpark(hop_queue *queue, hop_transaction *transaction, uint64_t tick) {
    hop_slot slot = {.retry_tick = HOP_PARKED_TICK};
    hop_store_key key = hop_retry_key(queue, slot);
    while (hop_record_seek_key(transaction, &key, 2)) {
        slot.position = hop_key_number(hop_key_bytes(&key), 2);
        hop_message *message = hop_queue_read(queue, transaction, slot);
        if (message == NULL)
            return;
        message->interrupted = true;
        hop_queue_postpone(queue, transaction, slot, message, tick);
    }
}

void hop_queue_rewrite(const hop_queue *queue, hop_transaction *transaction, hop_slot slot,
                       const hop_message *message) {
    hop_record_put(transaction, hop_queued_key(queue, slot.position), &message->base);
}

void hop_queue_remove(hop_queue *queue, hop_transaction *transaction, hop_slot slot) {
    release(queue, transaction, slot);
    hop_record_remove(transaction, hop_queued_key(queue, slot.position));
    if (slot.expiry_tick != 0)
        hop_record_remove(transaction, expiry_key(queue, slot.expiry_tick, slot.position));
    spoil_fresh(queue, slot.position);
    hop_queue_amend(queue)->depth--;
}

void hop_queue_postpone(hop_queue *queue, hop_transaction *transaction, hop_slot slot,
                        hop_message *message, uint64_t retry_tick) {
    release(queue, transaction, slot);
    message->retry_tick = retry_tick;
    put_message(queue, transaction, slot.position, message);
    spoil_fresh(queue, slot.position);
}

hop_slot hop_queue_lock(hop_queue *queue, hop_transaction *transaction, hop_slot slot,
                        hop_message *message, uint64_t owner) {
    hop_queue_postpone(queue, transaction, slot, message, HOP_LOCKED_TICK + owner);
    slot.retry_tick = message->retry_tick;
    return slot;
}

void hop_queue_refile(hop_queue *queue, hop_transaction *transaction, uint64_t position,
                      hop_message *message, uint64_t tick) {
    hop_slot slot = {.position = position, .retry_tick = message->retry_tick};
    queue->state.untried_taken_count += slot.retry_tick == 0 && !is_taken(queue, slot);
    if (tick == HOP_READY_TICK)
        tick += hop_queue_amend(queue)->next_ready++;
    hop_queue_postpone(queue, transaction, slot, message, tick);
}

void hop_queue_lower_mark(hop_queue *queue) {
    hop_queue_amend(queue)->mark = queue->inherited_mark;
}

uint64_t hop_queue_missing_count(const hop_queue *queue) {
    const hop_queue_record *record = &queue->state.record;
    uint64_t known_count = record->scheduled + record->retrying + record->lined + record->ready +
                           record->resumed + record->locked + queue->state.untried_taken_count;
    return hop_queue_next_untried(queue) == HOP_NEVER
               ? record->depth - hop_min(record->depth, known_count)
               : 0;
}

void hop_queue_save(hop_queue *queue, hop_transaction *transaction) {
    queue_state *state = &queue->state;
    if (!state->is_changed)
        return;
    /* This spares the next run from stepping over every message that awaits a retry. */
    if (state->untried_taken_count == 0)
        state->record.first_untried = state->untried_cursor;
    hop_record_put(transaction, HOP_KEY(HOP_KEY_DESTINATION, state->record.number),
                   &state->record.base);
    state->is_changed = false;
}

static void forget_fresh(hop_queue *queue) {
    queue->fresh = NULL;
    queue->fresh_count = 0;
}

void hop_queue_committed(hop_queue *queue) {
    forget_fresh(queue);
    queue->committed = queue->state;
}

void hop_queue_rolled_back(hop_queue *queue) {
    forget_fresh(queue);
    queue->state = queue->committed;
}
