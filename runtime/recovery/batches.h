/* The records of batches. Those that have ended lie apart, and the last few of them are kept. */
#pragma once

#include "runtime/store/store.h"
#include "twohop/remedy.pb-c.h"

typedef Twohop__Remedy__Batch hop_batch;
#define HOP_PHASE(name) TWOHOP__REMEDY__BATCH__PHASE__##name

#define HOP_MAX_BATCHES 16

/* Such as "running". */
const char *hop_batch_phase_name(Twohop__Remedy__Batch__Phase phase);

static inline bool hop_batch_has_ended(const hop_batch *batch) {
    return batch->phase == HOP_PHASE(DONE) || batch->phase == HOP_PHASE(CANCELLED);
}

/* Gives it an id if it has none. One that has ended loses its order and its search. */
void hop_batch_save(hop_transaction *transaction, hop_batch *batch);

/* Of those that have ended, or else of the others, the first from the id `from` on; or NULL. */
hop_batch *hop_batches_next(hop_transaction *transaction, bool has_ended, uint64_t from);

/* Returns NULL, with HOP_INVALID, if there is none. */
HOP_MUST_USE hop_batch *hop_batches_find(hop_transaction *transaction, uint64_t id,
                                         hop_error *error);

/* How many have not ended. */
uint64_t hop_batches_count(hop_transaction *transaction);

/* Counts a refusal, and keeps it if it is among the first. */
void hop_batch_refuse(hop_batch *batch, Twohop__Remedy__Refusal *refusal, hop_arena *arena);
