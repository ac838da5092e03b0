/* Idempotency keys. Each gives its message or call one id, for a day. What a call asks and answers
 * is kept under that id (requests.h), and goes with the key. */
#pragma once

#include "runtime/base/id.h"
#include "runtime/store/store.h"

#define HOP_KEY_LIFETIME_MS (UINT64_C(24) * 3600 * 1000)

/* Clients choose what is hashed here, so the hash is a cryptographic one. */
typedef struct {
    uint64_t name[2];   /* Of the export and the key. */
    uint64_t digest[2]; /* Of the operation and the payload. */
} hop_key_use;

hop_key_use hop_key_use_of(const char *export_name, const char *key, const char *operation,
                           hop_bytes payload);

typedef enum { HOP_USE_IS_FIRST, HOP_USE_REPEATS, HOP_USE_DIFFERS } hop_use_kind;

/* Sets `id` unless this is the key's first use. */
hop_use_kind hop_idempotency_find(hop_transaction *transaction, const hop_key_use *use,
                                  uint64_t tick, hop_id *id);
void hop_idempotency_add(hop_transaction *transaction, const hop_key_use *use, uint64_t tick,
                         hop_id id);

/* Forgets a bounded number of expired keys. Returns when the next one expires, or HOP_NEVER. */
uint64_t hop_idempotency_sweep(hop_transaction *transaction, uint64_t tick);
