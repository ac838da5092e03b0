#include "runtime/recovery/salvage.h"

#include "runtime/destinations/queue.h"
#include "runtime/store/record.h"
#include "runtime/store/seal.h"

struct hop_salvaged_queue {
    uint64_t number;
    uint64_t queued;
    uint64_t scheduled;
    hop_queue_record waits; /* Only the counts of waits.h. */
};

static bool is_in_a_queue(hop_bytes key) {
    return key.data[0] == HOP_KEY_QUEUED || key.data[0] == HOP_KEY_SCHEDULED ||
           key.data[0] == HOP_KEY_RETRY;
}

static hop_salvaged_queue *queue_numbered(hop_salvage *salvage, uint64_t number) {
    for (size_t index = 0; index < salvage->queue_count; index++)
        if (salvage->queues[index].number == number)
            return &salvage->queues[index];
    HOP_PUSH(&salvage->arena, salvage->queues, salvage->queue_count,
             (hop_salvaged_queue){.number = number});
    return &salvage->queues[salvage->queue_count - 1];
}

static void count(hop_salvage *salvage, hop_bytes key) {
    if (!is_in_a_queue(key))
        return;
    hop_salvaged_queue *queue = queue_numbered(salvage, hop_key_number(key, 0));
    queue->queued += key.data[0] == HOP_KEY_QUEUED;
    queue->scheduled += key.data[0] == HOP_KEY_SCHEDULED;
    if (key.data[0] == HOP_KEY_RETRY)
        ++*hop_wait_count(&queue->waits, hop_key_number(key, 1));
}

bool hop_salvage_screen(hop_salvage *salvage, hop_entry entry) {
    hop_bytes content = {0};
    bool is_sound = hop_unseal(entry, &content);
    if (is_sound)
        count(salvage, entry.key);
    else
        HOP_PUSH(&salvage->arena, salvage->damaged, salvage->damaged_count, entry);
    return is_sound;
}

static hop_queue_record *read_destination(hop_transaction *target, uint64_t number) {
    return hop_record_get(target, HOP_KEY(HOP_KEY_DESTINATION, number),
                          &twohop__store__destination__descriptor);
}

/* Whether the engine would meet the record there, and so could put a stand-in in its place. */
static bool is_plausible(hop_transaction *target, hop_bytes key) {
    hop_bytes other = {0};
    if (!hop_key_is_well_formed(key) || hop_transaction_get(target, key, &other))
        return false;
    if (!is_in_a_queue(key))
        return true;
    const hop_queue_record *destination = read_destination(target, hop_key_number(key, 0));
    return destination != NULL &&
           (key.data[0] != HOP_KEY_QUEUED || hop_key_number(key, 1) < destination->next_position);
}

static void recount(hop_salvage *salvage, hop_transaction *target) {
    hop_queue_record *record = NULL;
    for (uint64_t number = 1; (record = read_destination(target, number)) != NULL; number++) {
        const hop_salvaged_queue *found = queue_numbered(salvage, number);
        record->depth = found->queued + found->scheduled;
        record->scheduled = found->scheduled;
        record->retrying = found->waits.retrying;
        record->lined = found->waits.lined;
        record->ready = found->waits.ready;
        record->resumed = found->waits.resumed;
        record->locked = found->waits.locked;
        record->first_untried = 0; /* The engine may have jumped over some. */
        hop_record_put(target, HOP_KEY(HOP_KEY_DESTINATION, number), &record->base);
    }
}

void hop_salvage_finish(hop_salvage *salvage, hop_transaction *target) {
    for (size_t index = 0; index < salvage->damaged_count; index++) {
        hop_entry entry = salvage->damaged[index];
        hop_store_key true_key;
        if (hop_seal_mend_key(entry, &true_key))
            entry.key = hop_key_bytes(&true_key);
        if (is_plausible(target, entry.key)) {
            hop_transaction_put(target, entry.key, entry.value);
            count(salvage, entry.key);
        } else {
            hop_record_set_aside(target, entry);
        }
    }
    recount(salvage, target);
}

void hop_salvage_free(hop_salvage *salvage) {
    hop_arena_free(&salvage->arena);
}
