#include "runtime/store/record.h"

#include <inttypes.h>

static void report_damage(hop_transaction *transaction, hop_bytes key, const char *symptom) {
    hop_error cause;
    hop_error_set(&cause, HOP_STORE_FAILED,
                  "the store is damaged: record %02x/%" PRIu64 "/%" PRIu64 " %s", key.data[0],
                  hop_key_number(key, 0), hop_key_number(key, 1), symptom);
    hop_transaction_fail(transaction, &cause);
}

static void *unpack(hop_transaction *transaction, hop_entry entry,
                    const ProtobufCMessageDescriptor *type) {
    void *record = hop_arena_unpack(hop_transaction_arena(transaction), type, entry.value);
    if (record == NULL)
        report_damage(transaction, entry.key, "does not decode");
    return record;
}

void hop_record_put(hop_transaction *transaction, hop_store_key key,
                    const ProtobufCMessage *record) {
    hop_bytes packed = hop_arena_pack(hop_transaction_arena(transaction), record);
    hop_record_put_bytes(transaction, key, packed);
}

void hop_record_remove(hop_transaction *transaction, hop_store_key key) {
    hop_transaction_remove(transaction, hop_key_bytes(&key));
}

void *hop_record_get(hop_transaction *transaction, hop_store_key key,
                     const ProtobufCMessageDescriptor *type) {
    hop_entry entry = {.key = hop_key_bytes(&key)};
    if (!hop_transaction_get(transaction, entry.key, &entry.value))
        return NULL;
    return unpack(transaction, entry, type);
}

void *hop_record_require(hop_transaction *transaction, hop_store_key key,
                         const ProtobufCMessageDescriptor *type) {
    void *record = hop_record_get(transaction, key, type);
    if (record == NULL)
        report_damage(transaction, hop_key_bytes(&key), "is missing");
    return record;
}

static bool seek(hop_transaction *transaction, hop_store_key *key, size_t fixed_count,
                 hop_entry *entry) {
    size_t prefix_size = hop_key_prefix_size(fixed_count);
    if (!hop_transaction_seek(transaction, hop_key_bytes(key), prefix_size, entry))
        return false;
    if (entry->key.size != key->size) {
        report_damage(transaction, entry->key, "has a key of the wrong size");
        return false;
    }
    memcpy(key->data, entry->key.data, key->size);
    return true;
}

void *hop_record_seek(hop_transaction *transaction, hop_store_key *key, size_t fixed_count,
                      const ProtobufCMessageDescriptor *type) {
    hop_entry entry;
    return seek(transaction, key, fixed_count, &entry) ? unpack(transaction, entry, type) : NULL;
}

bool hop_record_seek_key(hop_transaction *transaction, hop_store_key *key, size_t fixed_count) {
    hop_entry entry;
    return seek(transaction, key, fixed_count, &entry);
}

void hop_record_put_bytes(hop_transaction *transaction, hop_store_key key, hop_bytes bytes) {
    hop_transaction_put(transaction, hop_key_bytes(&key), bytes);
}

bool hop_record_get_bytes(hop_transaction *transaction, hop_store_key key, hop_bytes *bytes) {
    if (!hop_transaction_get(transaction, hop_key_bytes(&key), bytes))
        return false;
    *bytes = hop_arena_copy(hop_transaction_arena(transaction), *bytes);
    return true;
}

hop_bytes hop_record_require_bytes(hop_transaction *transaction, hop_store_key key) {
    hop_bytes bytes = {0};
    if (!hop_record_get_bytes(transaction, key, &bytes))
        report_damage(transaction, hop_key_bytes(&key), "is missing");
    return bytes;
}
