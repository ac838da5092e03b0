/* The store: ordered keys with values, changed in transactions, of which one is open at a time.
 *
 * A transaction remembers its first failure. After it, reads find nothing, writes do nothing, and
 * the commit reports it. So only the commit needs checking, and nothing that was learnt in a
 * transaction may be acted on, outside, before its commit has succeeded. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/error.h"

#define HOP_MAX_KEY_SIZE 511

typedef struct hop_store hop_store;
typedef struct hop_transaction hop_transaction;

/* Borrowed from the transaction, until its next write or its end. That of a seek or a get also
 * ends as the next of those begins, and that of a walk with its next step. */
typedef struct {
    hop_bytes key;
    hop_bytes value;
} hop_entry;

typedef struct {
    uint64_t used; /* By the entries, in bytes. */
    uint64_t room; /* What may be added before the reserve is reached. */
} hop_space;

/* What an implementation supplies. Each failure is HOP_STORE_FAILED. */
typedef struct {
    bool (*begin)(void *self, hop_error *error);
    /* Finds the first entry whose key is `from` or above. If there is none, the key is empty. It
     * need not look past the keys that start with the first `prefix_size` bytes of `from`. */
    bool (*seek)(void *self, hop_bytes from, size_t prefix_size, hop_entry *entry,
                 hop_error *error);
    /* The next entry of the transaction's walk. At the end, the key is empty. */
    bool (*walk)(void *self, hop_entry *entry, hop_error *error);
    bool (*put)(void *self, hop_bytes key, hop_bytes value, hop_error *error);
    /* Removing a key that is not there succeeds. */
    bool (*remove)(void *self, hop_bytes key, hop_error *error);
    /* Ends the transaction either way. On success its writes outlast a loss of power, and on
     * failure none has been made. */
    bool (*commit)(void *self, hop_error *error);
    void (*roll_back)(void *self);
    /* As of the open transaction. */
    hop_space (*space)(void *self);
    void (*close)(void *self);
} hop_store_operations;

/* The store owns `self` from here on. */
HOP_NEVER_NULL hop_store *hop_store_new(const hop_store_operations *operations, void *self);

/* Takes NULL. No transaction may be open. */
void hop_store_close(hop_store *store);

/* Records that are read in the transaction are unpacked into `arena`. */
HOP_NEVER_NULL hop_transaction *hop_store_begin(hop_store *store, hop_arena *arena);

/* Each ends the transaction. One that wrote nothing commits without touching the disk. */
HOP_MUST_USE bool hop_transaction_commit(hop_transaction *transaction, hop_error *error);
void hop_transaction_roll_back(hop_transaction *transaction);

HOP_MUST_USE bool hop_transaction_get(hop_transaction *transaction, hop_bytes key,
                                      hop_bytes *value);

/* Finds the first entry from `from` on whose key starts with the first `prefix_size` bytes of it.
 */
HOP_MUST_USE bool hop_transaction_seek(hop_transaction *transaction, hop_bytes from,
                                       size_t prefix_size, hop_entry *entry);

/* Gives each entry of the store in turn, to a transaction that writes nothing. It follows no key,
 * so a damaged one hides no other entry. Returns false at the end. */
HOP_MUST_USE bool hop_transaction_walk(hop_transaction *transaction, hop_entry *entry);

void hop_transaction_put(hop_transaction *transaction, hop_bytes key, hop_bytes value);
void hop_transaction_remove(hop_transaction *transaction, hop_bytes key);

/* Dooms the transaction, for a caller that finds the store's content wrong. */
void hop_transaction_fail(hop_transaction *transaction, const hop_error *cause);

hop_space hop_transaction_space(hop_transaction *transaction);

/* What its owner should log once the transaction has committed. */
typedef struct {
    const char **texts;
    size_t count;
} hop_remarks;

/* `text` is in the transaction's arena. */
void hop_transaction_remark(hop_transaction *transaction, const char *text);
hop_remarks hop_transaction_remarks(const hop_transaction *transaction);

bool hop_transaction_has_failed(const hop_transaction *transaction);
bool hop_transaction_has_written(const hop_transaction *transaction);
size_t hop_transaction_written_size(const hop_transaction *transaction);
hop_arena *hop_transaction_arena(const hop_transaction *transaction);

/* Room in which to build one value. Each call reuses it, so it stays in the processor's cache. */
uint8_t *hop_transaction_scratch(hop_transaction *transaction, size_t size);
