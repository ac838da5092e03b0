#include "runtime/destinations/idempotency.h"

#include "runtime/base/clock.h"
#include "runtime/destinations/requests.h"
#include "runtime/store/record.h"

#include <sodium.h>

#define SWEEP_STEP 1024

typedef Twohop__Store__IdempotencyKey key_record;

static void hash_pair(const char *name, hop_bytes content, uint64_t halves[2]) {
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, 2 * sizeof *halves);
    crypto_generichash_update(&state, (const uint8_t *)name, strlen(name) + 1);
    crypto_generichash_update(&state, content.data, content.size);
    crypto_generichash_final(&state, (uint8_t *)halves, 2 * sizeof *halves);
}

hop_key_use hop_key_use_of(const char *export_name, const char *key, const char *operation,
                           hop_bytes payload) {
    hop_key_use use;
    hash_pair(export_name, hop_bytes_of_text(key), use.name);
    hash_pair(operation, payload, use.digest);
    use.name[0] = be64toh(use.name[0]);
    use.name[1] = be64toh(use.name[1]);
    return use;
}

/* Returns NULL if there is no such key, or it has expired and is now forgotten. */
static const key_record *keep_or_forget(hop_transaction *transaction, const uint64_t name[2],
                                        uint64_t tick) {
    hop_store_key key = HOP_KEY(HOP_KEY_IDEMPOTENCY, name[0], name[1]);
    const key_record *record =
        hop_record_get(transaction, key, &twohop__store__idempotency_key__descriptor);
    if (record == NULL || record->expiry_tick > tick)
        return record;
    hop_requests_release(transaction, record->id_number);
    hop_request_forget(transaction, record->id_number);
    hop_record_remove(transaction, key);
    return NULL;
}

hop_use_kind hop_idempotency_find(hop_transaction *transaction, const hop_key_use *use,
                                  uint64_t tick, hop_id *id) {
    const key_record *record = keep_or_forget(transaction, use->name, tick);
    if (record == NULL)
        return HOP_USE_IS_FIRST;
    *id = (hop_id){record->id_run, record->id_number};
    int order = hop_bytes_compare(hop_bytes_of_field(record->digest),
                                  hop_bytes_at(use->digest, sizeof use->digest));
    return order == 0 ? HOP_USE_REPEATS : HOP_USE_DIFFERS;
}

void hop_idempotency_add(hop_transaction *transaction, const hop_key_use *use, uint64_t tick,
                         hop_id id) {
    key_record record = TWOHOP__STORE__IDEMPOTENCY_KEY__INIT;
    record.id_run = id.run;
    record.id_number = id.number;
    record.digest = hop_field_of_bytes(hop_bytes_at(use->digest, sizeof use->digest));
    record.expiry_tick = tick + HOP_KEY_LIFETIME_MS;
    hop_record_put(transaction, HOP_KEY(HOP_KEY_IDEMPOTENCY, use->name[0], use->name[1]),
                   &record.base);
    hop_record_put_bytes(
        transaction, HOP_KEY(HOP_KEY_KEY_EXPIRY, record.expiry_tick, use->name[0], use->name[1]),
        (hop_bytes){0});
}

uint64_t hop_idempotency_sweep(hop_transaction *transaction, uint64_t tick) {
    hop_store_key key = HOP_KEY(HOP_KEY_KEY_EXPIRY, 0, 0, 0);
    for (size_t count = 0; hop_record_seek_key(transaction, &key, 0); count++) {
        hop_bytes found = hop_key_bytes(&key);
        if (hop_key_number(found, 0) > tick || count == SWEEP_STEP)
            return hop_key_number(found, 0);
        keep_or_forget(transaction,
                       (uint64_t[]){hop_key_number(found, 1), hop_key_number(found, 2)}, tick);
        hop_record_remove(transaction, key);
    }
    return HOP_NEVER;
}
