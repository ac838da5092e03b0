#include "runtime/store/store.h"

#include "runtime/base/buffer.h"
#include "runtime/base/memory.h"

#include <assert.h>
#include <stdlib.h>

struct hop_transaction {
    const hop_store_operations *operations;
    void *self;
    hop_arena *arena;
    bool is_open;
    bool has_written;
    size_t written_size;
    hop_buffer scratch;
    hop_error failure;
    hop_remarks remarks;
};

struct hop_store {
    hop_transaction transaction;
};

hop_store *hop_store_new(const hop_store_operations *operations, void *self) {
    hop_store *store = hop_allocate(1, sizeof *store);
    store->transaction.operations = operations;
    store->transaction.self = self;
    return store;
}

void hop_store_close(hop_store *store) {
    if (store == NULL)
        return;
    assert(!store->transaction.is_open);
    store->transaction.operations->close(store->transaction.self);
    hop_buffer_free(&store->transaction.scratch);
    free(store);
}

hop_transaction *hop_store_begin(hop_store *store, hop_arena *arena) {
    hop_transaction *transaction = &store->transaction;
    assert(!transaction->is_open);
    transaction->arena = arena;
    transaction->has_written = false;
    transaction->written_size = 0;
    hop_buffer_clear(&transaction->scratch);
    transaction->remarks = (hop_remarks){0};
    transaction->failure.code = HOP_NO_ERROR;
    transaction->is_open = transaction->operations->begin(transaction->self, &transaction->failure);
    return transaction;
}

bool hop_transaction_has_failed(const hop_transaction *transaction) {
    return transaction->failure.code != HOP_NO_ERROR;
}

bool hop_transaction_commit(hop_transaction *transaction, hop_error *error) {
    if (transaction->has_written && !hop_transaction_has_failed(transaction)) {
        transaction->is_open = false;
        return transaction->operations->commit(transaction->self, error);
    }
    hop_transaction_roll_back(transaction);
    if (hop_transaction_has_failed(transaction))
        *error = transaction->failure;
    return !hop_transaction_has_failed(transaction);
}

void hop_transaction_roll_back(hop_transaction *transaction) {
    if (transaction->is_open)
        transaction->operations->roll_back(transaction->self);
    transaction->is_open = false;
}

bool hop_transaction_get(hop_transaction *transaction, hop_bytes key, hop_bytes *value) {
    hop_entry entry;
    if (!hop_transaction_seek(transaction, key, key.size, &entry) || entry.key.size != key.size)
        return false;
    *value = entry.value;
    return true;
}

static bool may_use(const hop_transaction *transaction, hop_bytes key) {
    assert(key.size > 0 && key.size <= HOP_MAX_KEY_SIZE);
    return !hop_transaction_has_failed(transaction);
}

bool hop_transaction_seek(hop_transaction *transaction, hop_bytes from, size_t prefix_size,
                          hop_entry *entry) {
    if (!may_use(transaction, from) ||
        !transaction->operations->seek(transaction->self, from, prefix_size, entry,
                                       &transaction->failure) ||
        entry->key.size == 0)
        return false;

    /* Going on from such a key could go round for ever. */
    if (entry->key.size > HOP_MAX_KEY_SIZE || hop_bytes_compare(entry->key, from) < 0)
        return hop_error_set(
            &transaction->failure, HOP_STORE_FAILED,
            "the store is damaged: its keys are out of order. Run \"twohop verify\"");
    return hop_bytes_start_with(entry->key, hop_bytes_at(from.data, prefix_size));
}

bool hop_transaction_walk(hop_transaction *transaction, hop_entry *entry) {
    assert(!transaction->has_written);
    return !hop_transaction_has_failed(transaction) &&
           transaction->operations->walk(transaction->self, entry, &transaction->failure) &&
           entry->key.size > 0;
}

void hop_transaction_put(hop_transaction *transaction, hop_bytes key, hop_bytes value) {
    if (may_use(transaction, key))
        transaction->operations->put(transaction->self, key, value, &transaction->failure);
    transaction->written_size += key.size + value.size;
    transaction->has_written = true;
}

void hop_transaction_remove(hop_transaction *transaction, hop_bytes key) {
    if (may_use(transaction, key))
        transaction->operations->remove(transaction->self, key, &transaction->failure);
    transaction->has_written = true;
}

void hop_transaction_fail(hop_transaction *transaction, const hop_error *cause) {
    if (!hop_transaction_has_failed(transaction))
        transaction->failure = *cause;
}

hop_space hop_transaction_space(hop_transaction *transaction) {
    /* A failed one has room, so that it is its failure that is reported. */
    if (hop_transaction_has_failed(transaction))
        return (hop_space){.room = UINT64_MAX};
    return transaction->operations->space(transaction->self);
}

void hop_transaction_remark(hop_transaction *transaction, const char *text) {
    HOP_PUSH(transaction->arena, transaction->remarks.texts, transaction->remarks.count, text);
}

hop_remarks hop_transaction_remarks(const hop_transaction *transaction) {
    return transaction->remarks;
}

bool hop_transaction_has_written(const hop_transaction *transaction) {
    return transaction->has_written;
}

size_t hop_transaction_written_size(const hop_transaction *transaction) {
    return transaction->written_size;
}

uint8_t *hop_transaction_scratch(hop_transaction *transaction, size_t size) {
    return hop_buffer_reserve(&transaction->scratch, size);
}

hop_arena *hop_transaction_arena(const hop_transaction *transaction) {
    return transaction->arena;
}
