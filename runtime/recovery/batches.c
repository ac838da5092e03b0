#include "runtime/recovery/batches.h"

#include "runtime/store/counter.h"
#include "runtime/store/record.h"

#include <inttypes.h>

#define ENDED_BATCHES_KEPT 50
#define REFUSALS_KEPT 20

const char *hop_batch_phase_name(Twohop__Remedy__Batch__Phase phase) {
    static const char *const names[] = {[HOP_PHASE(COUNTING)] = "counting",
                                        [HOP_PHASE(RUNNING)] = "running",
                                        [HOP_PHASE(DONE)] = "done",
                                        [HOP_PHASE(CANCELLED)] = "cancelled"};
    return (size_t)phase < HOP_COUNT(names) ? names[phase] : "unknown";
}

static uint64_t next_id(hop_transaction *transaction, hop_key_kind kind, uint64_t from) {
    return hop_index_next(transaction, HOP_KEY(kind, from));
}

static uint64_t count_kind(hop_transaction *transaction, hop_key_kind kind) {
    uint64_t count = 0;
    for (uint64_t id = 0; (id = next_id(transaction, kind, id + 1)) != 0;)
        count++;
    return count;
}

uint64_t hop_batches_count(hop_transaction *transaction) {
    return count_kind(transaction, HOP_KEY_BATCH);
}

void hop_batch_save(hop_transaction *transaction, hop_batch *batch) {
    if (batch->id == 0)
        batch->id = hop_counter_add(transaction, HOP_COUNTER_BATCHES, 1);
    if (!hop_batch_has_ended(batch)) {
        hop_record_put(transaction, HOP_KEY(HOP_KEY_BATCH, batch->id), &batch->base);
        return;
    }
    batch->order = NULL;
    batch->search = NULL;
    batch->count = NULL;
    hop_record_remove(transaction, HOP_KEY(HOP_KEY_BATCH, batch->id));
    if (count_kind(transaction, HOP_KEY_ENDED_BATCH) >= ENDED_BATCHES_KEPT)
        hop_record_remove(transaction, HOP_KEY(HOP_KEY_ENDED_BATCH,
                                               next_id(transaction, HOP_KEY_ENDED_BATCH, 0)));
    hop_record_put(transaction, HOP_KEY(HOP_KEY_ENDED_BATCH, batch->id), &batch->base);
}

hop_batch *hop_batches_next(hop_transaction *transaction, bool has_ended, uint64_t from) {
    hop_store_key key = HOP_KEY(has_ended ? HOP_KEY_ENDED_BATCH : HOP_KEY_BATCH, from);
    hop_batch *batch = hop_record_seek(transaction, &key, 0, &twohop__remedy__batch__descriptor);
    if (batch == NULL)
        return NULL;
    batch->id = hop_key_number(hop_key_bytes(&key), 0);
    bool is_whole =
        has_ended ? hop_batch_has_ended(batch) : batch->order != NULL && batch->search != NULL;
    if (!is_whole) {
        batch->phase = HOP_PHASE(CANCELLED);
        batch->description = "its record was damaged in the store, and has been set aside";
    }
    return batch;
}

hop_batch *hop_batches_find(hop_transaction *transaction, uint64_t id, hop_error *error) {
    hop_batch *batch = hop_batches_next(transaction, false, id);
    if (batch == NULL || batch->id != id)
        batch = hop_batches_next(transaction, true, id);
    if (batch != NULL && batch->id == id)
        return batch;
    hop_error_set(error, HOP_INVALID,
                  "there is no batch %" PRIu64 ". \"twohop batches list\" shows the latest", id);
    return NULL;
}

void hop_batch_refuse(hop_batch *batch, Twohop__Remedy__Refusal *refusal, hop_arena *arena) {
    batch->refused++;
    if (batch->n_refusals >= REFUSALS_KEPT)
        return;
    Twohop__Remedy__Refusal **refusals =
        HOP_NEW_ARRAY(arena, Twohop__Remedy__Refusal *, batch->n_refusals + 1);
    for (size_t index = 0; index < batch->n_refusals; index++)
        refusals[index] = batch->refusals[index];
    refusals[batch->n_refusals++] = refusal;
    batch->refusals = refusals;
}
