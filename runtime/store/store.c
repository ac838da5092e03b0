#include "runtime/store/store.h"

#include <assert.h>
#include <stdlib.h>

#include "runtime/base/memory.h"

struct hop_transaction {
    const hop_store_operations *operations;
    void *self;
    hop_arena *arena;
    bool is_open;
    bool has_written;
    hop_error failure;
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
    free(store);
}

hop_transaction *hop_store_begin(hop_store *store, hop_arena *arena) {
    hop_transaction *transaction = &store->transaction;
    assert(!transaction->is_open);
    transaction->arena = arena;
    transaction->has_written = false;
    transaction->failure.code = HOP_NO_ERROR;
    transaction->is_open = transaction->operations->begin(transaction->self, &transaction->failure);
    return transaction;
}

static bool has_failed(const hop_transaction *transaction) {
    return transaction->failure.code != HOP_NO_ERROR;
}

bool hop_transaction_commit(hop_transaction *transaction, hop_error *error) {
    if (transaction->has_written && !has_failed(transaction)) {
        transaction->is_open = false;
        return transaction->operations->commit(transaction->self, error);
    }
    hop_transaction_roll_back(transaction);
    if (has_failed(transaction))
        *error = transaction->failure;
    return !has_failed(transaction);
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
    return !has_failed(transaction);
}

bool hop_transaction_seek(hop_transaction *transaction, hop_bytes from, size_t prefix_size,
                          hop_entry *entry) {
    return may_use(transaction, from) &&
           transaction->operations->seek(transaction->self, from, entry, &transaction->failure) &&
           entry->key.size > 0 &&
           hop_bytes_start_with(entry->key, hop_bytes_at(from.data, prefix_size));
}

void hop_transaction_put(hop_transaction *transaction, hop_bytes key, hop_bytes value) {
    if (may_use(transaction, key))
        transaction->operations->put(transaction->self, key, value, &transaction->failure);
    transaction->has_written = true;
}

void hop_transaction_remove(hop_transaction *transaction, hop_bytes key) {
    if (may_use(transaction, key))
        transaction->operations->remove(transaction->self, key, &transaction->failure);
    transaction->has_written = true;
}

void hop_transaction_fail(hop_transaction *transaction, const hop_error *cause) {
    if (!has_failed(transaction))
        transaction->failure = *cause;
}

bool hop_transaction_has_written(const hop_transaction *transaction) {
    return transaction->has_written;
}

hop_arena *hop_transaction_arena(const hop_transaction *transaction) {
    return transaction->arena;
}
