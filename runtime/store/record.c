#include "runtime/store/record.h"

#include "runtime/store/counter.h"
#include "runtime/store/seal.h"
#include "twohop/store.pb-c.h"

/* A record that is being read: a message of `type`, or plain bytes if that is NULL. */
typedef struct {
    hop_transaction *transaction;
    hop_store_key key;
    const ProtobufCMessageDescriptor *type;
    void *message;
    hop_bytes bytes;
} reading;

static bool is_mirrored(hop_store_key key) {
    return key.data[0] < HOP_KEY_MIRROR;
}

static hop_store_key mirror_of(hop_store_key key) {
    key.data[0] += HOP_KEY_MIRROR;
    return key;
}

/* `content` has room for a seal. */
static void put_sealed(hop_transaction *transaction, hop_store_key key, uint8_t *content,
                       size_t size) {
    hop_bytes key_bytes = hop_key_bytes(&key);
    hop_transaction_put(transaction, key_bytes, hop_seal(key_bytes, content, size));
    if (is_mirrored(key))
        put_sealed(transaction, mirror_of(key), content, size);
}

static uint8_t *room_for(hop_transaction *transaction, size_t size) {
    return hop_transaction_scratch(transaction, size + HOP_SEAL_SIZE);
}

void hop_record_put_within(hop_transaction *transaction, hop_store_key key,
                           const ProtobufCMessage *record, size_t max_size) {
    uint8_t *content = room_for(transaction, max_size);
    size_t size = protobuf_c_message_pack(record, content);
    assert(size <= max_size);
    put_sealed(transaction, key, content, size);
}

void hop_record_put(hop_transaction *transaction, hop_store_key key,
                    const ProtobufCMessage *record) {
    hop_record_put_within(transaction, key, record, protobuf_c_message_get_packed_size(record));
}

void hop_record_put_bytes(hop_transaction *transaction, hop_store_key key, hop_bytes bytes) {
    uint8_t *content = room_for(transaction, bytes.size);
    if (bytes.size > 0)
        memcpy(content, bytes.data, bytes.size);
    put_sealed(transaction, key, content, bytes.size);
}

void hop_record_remove(hop_transaction *transaction, hop_store_key key) {
    hop_transaction_remove(transaction, hop_key_bytes(&key));
    if (is_mirrored(key))
        hop_record_remove(transaction, mirror_of(key));
}

void hop_record_condemn(hop_transaction *transaction, hop_bytes key, const char *symptom) {
    hop_error cause;
    hop_error_set(&cause, HOP_STORE_FAILED,
                  "the store is damaged: record %s %s. Run \"twohop verify\"",
                  hop_key_format(key).text, symptom);
    hop_transaction_fail(transaction, &cause);
}

static bool decode(reading *self, hop_bytes content) {
    hop_arena *arena = hop_transaction_arena(self->transaction);
    if (self->type == NULL)
        self->bytes = hop_arena_copy(arena, content);
    else
        self->message = hop_arena_unpack(arena, self->type, content);
    return self->type == NULL || self->message != NULL;
}

void hop_record_set_aside(hop_transaction *transaction, hop_entry damaged) {
    Twohop__Store__SetAside record = TWOHOP__STORE__SET_ASIDE__INIT;
    record.key = hop_field_of_bytes(damaged.key);
    record.value = hop_field_of_bytes(damaged.value);
    uint64_t number = hop_counter_add(transaction, HOP_COUNTER_SET_ASIDE, 1);
    hop_record_put(transaction, HOP_KEY(HOP_KEY_SET_ASIDE, number), &record.base);
    hop_transaction_remark(
        transaction,
        hop_arena_printf(hop_transaction_arena(transaction),
                         "record %s is damaged, and has been set aside. Run \"twohop verify\"",
                         hop_key_format(damaged.key).text));
}

static bool find_mirror(const reading *self, hop_bytes *content) {
    hop_store_key key = mirror_of(self->key);
    hop_entry entry = {.key = hop_key_bytes(&key)};
    return hop_transaction_get(self->transaction, entry.key, &entry.value) &&
           hop_unseal(entry, content);
}

static hop_bytes stand_in(const reading *self) {
    if (self->type == NULL)
        return (hop_bytes){0};

    hop_key_text name = hop_key_format(hop_key_bytes(&self->key));
    Twohop__Store__StandIn record = TWOHOP__STORE__STAND_IN__INIT;
    record.damaged_record = name.text;
    return hop_arena_pack(hop_transaction_arena(self->transaction), &record.base);
}

/* The replacement comes first, because setting aside reads a counter, which may be this record. */
static bool replace_damaged(reading *self, hop_bytes value) {
    value = hop_arena_copy(hop_transaction_arena(self->transaction), value);
    hop_bytes content = stand_in(self);
    if ((is_mirrored(self->key) && !find_mirror(self, &content)) || !decode(self, content)) {
        hop_record_condemn(self->transaction, hop_key_bytes(&self->key), "and its mirror are bad");
        return false;
    }
    hop_record_put_bytes(self->transaction, self->key, content);
    hop_record_set_aside(self->transaction, (hop_entry){hop_key_bytes(&self->key), value});
    return true;
}

static bool read_value(reading *self, hop_bytes value) {
    hop_entry entry = {.key = hop_key_bytes(&self->key), .value = value};
    hop_bytes content = {0};
    if (hop_unseal(entry, &content) && decode(self, content))
        return true;
    hop_store_key true_key;
    if (!hop_seal_mend_key(entry, &true_key))
        return replace_damaged(self, value);
    /* A stand-in under that key could take the place of a sound record. */
    hop_record_condemn(self->transaction, entry.key, "has a damaged key");
    return false;
}

static bool get(reading *self) {
    hop_bytes value = {0};
    bool is_there = hop_transaction_get(self->transaction, hop_key_bytes(&self->key), &value);
    if (!is_there && is_mirrored(self->key) && find_mirror(self, &value))
        return replace_damaged(self, (hop_bytes){0});
    return is_there && read_value(self, value);
}

void *hop_record_get(hop_transaction *transaction, hop_store_key key,
                     const ProtobufCMessageDescriptor *type) {
    reading record = {.transaction = transaction, .key = key, .type = type};
    return get(&record) ? record.message : NULL;
}

void *hop_record_peek(hop_transaction *transaction, hop_store_key key,
                      const ProtobufCMessageDescriptor *type, hop_arena *arena) {
    hop_entry entry = {.key = hop_key_bytes(&key)};
    hop_bytes content = {0};
    bool is_sound =
        hop_transaction_get(transaction, entry.key, &entry.value) && hop_unseal(entry, &content);
    return is_sound ? hop_arena_unpack(arena, type, content) : NULL;
}

bool hop_record_get_bytes(hop_transaction *transaction, hop_store_key key, hop_bytes *bytes) {
    reading record = {.transaction = transaction, .key = key};
    bool is_there = get(&record);
    *bytes = record.bytes;
    return is_there;
}

void *hop_record_require(hop_transaction *transaction, hop_store_key key,
                         const ProtobufCMessageDescriptor *type) {
    void *record = hop_record_get(transaction, key, type);
    if (record == NULL)
        hop_record_condemn(transaction, hop_key_bytes(&key), "is missing");
    return record;
}

hop_bytes hop_record_require_bytes(hop_transaction *transaction, hop_store_key key) {
    hop_bytes bytes = {0};
    if (!hop_record_get_bytes(transaction, key, &bytes))
        hop_record_condemn(transaction, hop_key_bytes(&key), "is missing");
    return bytes;
}

static bool seek(hop_transaction *transaction, hop_store_key *key, size_t fixed_count,
                 hop_entry *entry) {
    size_t prefix_size = hop_key_prefix_size(fixed_count);
    if (!hop_transaction_seek(transaction, hop_key_bytes(key), prefix_size, entry))
        return false;
    if (entry->key.size != key->size) {
        hop_record_condemn(transaction, entry->key, "has a key of the wrong size");
        return false;
    }
    memcpy(key->data, entry->key.data, key->size);
    return true;
}

void *hop_record_seek(hop_transaction *transaction, hop_store_key *key, size_t fixed_count,
                      const ProtobufCMessageDescriptor *type) {
    hop_entry entry;
    if (!seek(transaction, key, fixed_count, &entry))
        return NULL;

    reading record = {.transaction = transaction, .key = *key, .type = type};
    return read_value(&record, entry.value) ? record.message : NULL;
}

bool hop_record_seek_key(hop_transaction *transaction, hop_store_key *key, size_t fixed_count) {
    hop_entry entry;
    return seek(transaction, key, fixed_count, &entry);
}

uint64_t hop_index_next(hop_transaction *transaction, hop_store_key from) {
    size_t last = (from.size - hop_key_prefix_size(1)) / sizeof(uint64_t);
    return hop_record_seek_key(transaction, &from, last)
               ? hop_key_number(hop_key_bytes(&from), last)
               : 0;
}
