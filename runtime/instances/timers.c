#include "runtime/instances/timers.h"

#include "runtime/store/record.h"

#include <endian.h>
#include <sodium.h>

uint64_t hop_timer_number(const char *name) {
    static const uint8_t secret[crypto_shorthash_KEYBYTES] = {0};
    uint64_t hash = 0;
    crypto_shorthash((uint8_t *)&hash, (const uint8_t *)name, strlen(name), secret);
    /* No message has a number so high, and one more than it never overflows. */
    return HOP_FIRST_CALL_NUMBER + le64toh(hash) / 4;
}

static hop_store_key key_of(const hop_message *message) {
    return HOP_KEY(HOP_KEY_TIMER, message->instance, message->timer);
}

static hop_timer *get(hop_transaction *transaction, hop_store_key key) {
    return hop_record_get(transaction, key, &twohop__store__timer__descriptor);
}

void hop_timer_add(hop_transaction *transaction, const hop_message *message, const char *name,
                   uint64_t due_tick) {
    hop_timer timer = TWOHOP__STORE__TIMER__INIT;
    timer.name = (char *)name;
    timer.id_number = message->id_number;
    timer.due_tick = due_tick;
    timer.operation = message->operation;
    hop_record_put(transaction, key_of(message), &timer.base);
}

/* A stand-in names no message, and must not lose one. */
bool hop_timer_stands(hop_transaction *transaction, const hop_message *message) {
    const hop_timer *timer = get(transaction, key_of(message));
    return timer != NULL && (timer->id_number == message->id_number || timer->id_number == 0);
}

void hop_timer_note_position(hop_transaction *transaction, const hop_message *message,
                             uint64_t position) {
    hop_timer *timer = get(transaction, key_of(message));
    if (timer == NULL)
        return;
    timer->position = position;
    hop_record_put(transaction, key_of(message), &timer->base);
}

void hop_timer_forget(hop_transaction *transaction, uint64_t instance, uint64_t number) {
    hop_record_remove(transaction, HOP_KEY(HOP_KEY_TIMER, instance, number));
}

const hop_timer *hop_timer_next(hop_transaction *transaction, uint64_t instance, uint64_t *number) {
    hop_store_key key = HOP_KEY(HOP_KEY_TIMER, instance, *number);
    const hop_timer *timer =
        hop_record_seek(transaction, &key, 1, &twohop__store__timer__descriptor);
    *number = hop_key_number(hop_key_bytes(&key), 1);
    return timer;
}

static hop_message *unschedule(hop_queue *queue, hop_transaction *transaction,
                               const hop_timer *timer) {
    uint64_t due_tick = timer->due_tick;
    uint64_t id_number = timer->id_number;
    hop_message *message = hop_queue_peek_scheduled(queue, transaction, &due_tick, &id_number);
    if (message == NULL || id_number != timer->id_number)
        return NULL;
    hop_queue_unschedule(queue, transaction, due_tick, id_number);
    return message;
}

static hop_message *take_from_line(hop_queue *queue, hop_transaction *transaction,
                                   const hop_timer *timer) {
    hop_message *message = hop_queue_at(queue, transaction, timer->position);
    if (message == NULL || message->id_number != timer->id_number ||
        !hop_tick_is_lined(message->retry_tick))
        return NULL;
    hop_queue_withdraw(queue, transaction, timer->position, message);
    return message;
}

hop_message *hop_timer_withdraw(hop_queue *queue, hop_transaction *transaction, uint64_t instance,
                                uint64_t number) {
    const hop_timer *timer = get(transaction, HOP_KEY(HOP_KEY_TIMER, instance, number));
    if (timer == NULL)
        return NULL;
    hop_timer_forget(transaction, instance, number);
    hop_message *message = unschedule(queue, transaction, timer);
    return message != NULL ? message : take_from_line(queue, transaction, timer);
}
