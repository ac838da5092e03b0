/* What the store remembers of each producer, so that a resent message is stored once.
 * proto/twohop/wire.proto explains sequence numbers and rounds. */
#pragma once

#include "runtime/base/id.h"
#include "runtime/store/store.h"
#include "twohop/store.pb-c.h"

/* A producer that has stored nothing for this long is forgotten. */
#define HOP_PRODUCER_LIFETIME_MS (UINT64_C(24) * 3600 * 1000)

typedef Twohop__Store__Producer hop_producer;

hop_id hop_producers_add(hop_transaction *transaction, uint32_t run, uint64_t tick);

/* Returns NULL for an id that was never issued, or has been forgotten. */
hop_producer *hop_producers_find(hop_transaction *transaction, hop_id id);

void hop_producers_save(hop_transaction *transaction, hop_id id, hop_producer *producer,
                        uint64_t tick);
void hop_producers_forget(hop_transaction *transaction, hop_id id);

/* Forgets the idle ones among a bounded number of producers, beginning with the number `from`.
 * Returns the number to go on from, or 0 after the last. */
uint64_t hop_producers_sweep(hop_transaction *transaction, uint64_t from, uint64_t tick);
