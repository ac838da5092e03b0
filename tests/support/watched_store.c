#include "tests/support/watched_store.h"

#include "runtime/store/memory_store.h"

static bool begin(void *self, hop_error *error) {
    (void)error;
    store_watch *watch = self;
    watch->transaction = hop_store_begin(watch->memory, NULL);
    watch->size = 0;
    return true;
}

static bool seek(void *self, hop_bytes from, size_t prefix_size, hop_entry *entry,
                 hop_error *error) {
    store_watch *watch = self;
    watch->seek_count++;
    if (watch->loses_read != NULL && watch->loses_read(watch->self))
        return hop_error_set(error, HOP_STORE_FAILED, "the test loses this read");
    if (!hop_transaction_seek(watch->transaction, from, prefix_size, entry))
        *entry = (hop_entry){0};
    return true;
}

static bool walk(void *self, hop_entry *entry, hop_error *error) {
    (void)error;
    const store_watch *watch = self;
    if (!hop_transaction_walk(watch->transaction, entry))
        *entry = (hop_entry){0};
    return true;
}

static bool put(void *self, hop_bytes key, hop_bytes value, hop_error *error) {
    (void)error;
    store_watch *watch = self;
    hop_transaction_put(watch->transaction, key, value);
    watch->put_count++;
    watch->size += key.size + value.size;
    return true;
}

static bool remove_key(void *self, hop_bytes key, hop_error *error) {
    (void)error;
    hop_transaction_remove(((store_watch *)self)->transaction, key);
    return true;
}

static void roll_back(void *self) {
    hop_transaction_roll_back(((store_watch *)self)->transaction);
}

static bool commit(void *self, hop_error *error) {
    store_watch *watch = self;
    if (watch->refuses != NULL && watch->refuses(watch->self, watch->size)) {
        roll_back(watch);
        return hop_error_set(error, HOP_STORE_FAILED, "the test refuses this commit");
    }
    watch->commit_count++;
    bool is_committed = hop_transaction_commit(watch->transaction, error);
    if (watch->has_committed != NULL)
        watch->has_committed(watch->self);
    return is_committed;
}

static hop_space space(void *self) {
    return hop_transaction_space(((store_watch *)self)->transaction);
}

static void close_store(void *self) {
    hop_store_close(((store_watch *)self)->memory);
}

hop_store *watched_store_open(store_watch *watch) {
    static const hop_store_operations operations = {
        .begin = begin,
        .seek = seek,
        .walk = walk,
        .put = put,
        .remove = remove_key,
        .commit = commit,
        .roll_back = roll_back,
        .space = space,
        .close = close_store,
    };
    watch->memory = hop_memory_store_open();
    return hop_store_new(&operations, watch);
}
