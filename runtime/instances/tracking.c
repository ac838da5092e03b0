#include "runtime/instances/tracking.h"

#include "runtime/store/record.h"

static hop_store_key key_of(const hop_queue *queue, bool is_zombie, hop_tracking_place place) {
    return HOP_KEY(is_zombie ? HOP_KEY_ZOMBIE : HOP_KEY_ENDED,
                   hop_queue_record_of(queue)->line_space, place.line, place.number);
}

static hop_store_key key_in(const hop_line *line, bool is_zombie, uint64_t number) {
    return key_of(line->queue, is_zombie, (hop_tracking_place){line->id.high, number});
}

void hop_tracking_add(const hop_line *line, hop_instance *instance, hop_moment now) {
    bool is_zombie = instance->standing == HOP_STANDING(ZOMBIE);
    hop_store_key key = key_in(line, is_zombie, instance->number);
    instance->key = line->record->key;
    instance->pending = HOP_PENDING(NOTHING);
    instance->ended_at_ms = now.wall_ms;
    hop_record_put(line->transaction, key, &instance->base);
    if (is_zombie)
        hop_queue_amend(line->queue)->stopped_instances++;
    else
        hop_record_put_bytes(line->transaction, HOP_KEY(HOP_KEY_ENDING, now.tick, instance->number),
                             hop_key_bytes(&key));
}

void hop_tracking_terminate_zombie(const hop_line *line, hop_instance *zombie, hop_moment now) {
    hop_queue_record *counts = hop_queue_amend(line->queue);
    counts->stopped_instances -= counts->stopped_instances > 0;
    hop_record_remove(line->transaction, key_in(line, true, zombie->number));
    zombie->standing = HOP_STANDING(TERMINATED);
    hop_tracking_add(line, zombie, now);
}

static hop_instance *seek(hop_transaction *transaction, hop_store_key *key, size_t fixed_count) {
    hop_instance *instance =
        hop_record_seek(transaction, key, fixed_count, &twohop__store__instance__descriptor);
    if (instance == NULL || *instance->damaged_record == '\0')
        return instance;
    instance->number = hop_key_number(hop_key_bytes(key), 2);
    instance->standing =
        key->data[0] == HOP_KEY_ZOMBIE ? HOP_STANDING(ZOMBIE) : HOP_STANDING(TERMINATED);
    instance->error =
        hop_describe_stand_in(instance->damaged_record, hop_transaction_arena(transaction));
    instance->damaged_record = "";
    return instance;
}

hop_instance *hop_tracking_next(const hop_queue *queue, hop_transaction *transaction,
                                bool is_zombie, hop_tracking_place *place) {
    hop_store_key key = key_of(queue, is_zombie, *place);
    hop_instance *instance = seek(transaction, &key, 1);
    *place = (hop_tracking_place){hop_key_number(hop_key_bytes(&key), 1),
                                  hop_key_number(hop_key_bytes(&key), 2)};
    return instance;
}

hop_instance *hop_tracking_get(const hop_line *line, uint64_t number) {
    hop_store_key zombie = key_in(line, true, number);
    hop_store_key other = key_in(line, false, number);
    hop_instance *instance = seek(line->transaction, &zombie, 3);
    return instance != NULL ? instance : seek(line->transaction, &other, 3);
}

/* The store only seeks forward, and a key may have had millions. So this finds the highest number
 * bit by bit. */
hop_instance *hop_tracking_newest(const hop_line *line, bool is_zombie) {
    uint64_t newest = 0;
    for (uint64_t bit = UINT64_C(1) << 63; bit != 0; bit /= 2)
        if (hop_index_next(line->transaction, key_in(line, is_zombie, newest + bit)) != 0)
            newest += bit;
    return newest == 0 ? NULL : hop_tracking_get(line, newest);
}

void hop_leftover_keep(hop_transaction *transaction, uint64_t instance, uint64_t place,
                       const hop_message *message) {
    hop_message copy = *message;
    copy.payload = hop_field_of_bytes(hop_message_payload(transaction, message));
    copy.payload_is_apart = false;
    copy.retry_tick = 0;
    copy.expiry_tick = 0;
    hop_record_put(transaction, HOP_KEY(HOP_KEY_LEFTOVER, instance, place), &copy.base);
}

hop_message *hop_leftover_next(hop_transaction *transaction, uint64_t instance, uint64_t *place) {
    hop_store_key key = HOP_KEY(HOP_KEY_LEFTOVER, instance, *place);
    hop_message *message =
        hop_record_seek(transaction, &key, 1, &twohop__store__message__descriptor);
    *place = hop_key_number(hop_key_bytes(&key), 1);
    return message;
}

uint64_t hop_tracking_oldest_tick(hop_transaction *transaction) {
    hop_store_key key = HOP_KEY(HOP_KEY_ENDING, 0, 0);
    return hop_record_seek_key(transaction, &key, 0) ? hop_key_number(hop_key_bytes(&key), 0)
                                                     : HOP_NEVER;
}

static bool remove_first(hop_transaction *transaction, hop_key_kind kind, uint64_t instance) {
    hop_store_key key = HOP_KEY(kind, instance, 0);
    if (!hop_record_seek_key(transaction, &key, 1))
        return false;
    hop_record_remove(transaction, key);
    return true;
}

void hop_tracking_expire_oldest(hop_transaction *transaction) {
    hop_store_key ending = HOP_KEY(HOP_KEY_ENDING, 0, 0);
    if (!hop_record_seek_key(transaction, &ending, 0))
        return;
    uint64_t number = hop_key_number(hop_key_bytes(&ending), 1);
    if (remove_first(transaction, HOP_KEY_LEFTOVER, number) ||
        remove_first(transaction, HOP_KEY_TIMER, number))
        return;

    hop_bytes ended = hop_record_require_bytes(transaction, ending);
    hop_record_remove(transaction, HOP_KEY(HOP_KEY_ENDED, hop_key_number(ended, 0),
                                           hop_key_number(ended, 1), number));
    hop_record_remove(transaction, HOP_KEY(HOP_KEY_STATE, number));
    hop_record_remove(transaction, ending);
}
