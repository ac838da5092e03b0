#include "runtime/store/lmdb_store.h"

#include <errno.h>
#include <fcntl.h>
#include <lmdb.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/base/memory.h"

/* The map costs only address space, and could not grow while a transaction is open. */
#define MAP_SIZE ((size_t)1 << 40)

typedef struct {
    MDB_env *environment;
    MDB_dbi database;
    MDB_txn *transaction;
    /* All access goes through one cursor: a key on the page where it stands needs no search. */
    MDB_cursor *cursor;
} lmdb_store;

static bool check(int result, const char *action, hop_error *error) {
    return result == MDB_SUCCESS ||
           hop_error_set(error, HOP_STORE_FAILED, "cannot %s the store: %s", action,
                         mdb_strerror(result));
}

static MDB_val value_of(hop_bytes bytes) {
    return (MDB_val){.mv_size = bytes.size, .mv_data = bytes.size > 0 ? (void *)bytes.data : ""};
}

static void roll_back(void *self) {
    lmdb_store *store = self;
    mdb_txn_abort(store->transaction);
}

static bool begin(void *self, hop_error *error) {
    lmdb_store *store = self;
    if (!check(mdb_txn_begin(store->environment, NULL, 0, &store->transaction), "read", error))
        return false;
    int result = mdb_dbi_open(store->transaction, NULL, 0, &store->database);
    if (result == MDB_SUCCESS)
        result = mdb_cursor_open(store->transaction, store->database, &store->cursor);
    if (result != MDB_SUCCESS)
        roll_back(store);
    return check(result, "read", error);
}

static bool seek(void *self, hop_bytes from, hop_entry *entry, hop_error *error) {
    lmdb_store *store = self;
    MDB_val key = value_of(from);
    MDB_val value;
    int result = mdb_cursor_get(store->cursor, &key, &value, MDB_SET_RANGE);
    *entry = (hop_entry){0};
    if (result == MDB_SUCCESS) {
        entry->key = hop_bytes_at(key.mv_data, key.mv_size);
        entry->value = hop_bytes_at(value.mv_data, value.mv_size);
    }
    return result == MDB_NOTFOUND || check(result, "read", error);
}

static bool put(void *self, hop_bytes key, hop_bytes value, hop_error *error) {
    lmdb_store *store = self;
    MDB_val stored_key = value_of(key);
    MDB_val stored_value = value_of(value);
    return check(mdb_cursor_put(store->cursor, &stored_key, &stored_value, 0), "write to", error);
}

static bool remove_key(void *self, hop_bytes key, hop_error *error) {
    lmdb_store *store = self;
    MDB_val stored_key = value_of(key);
    int result = mdb_cursor_get(store->cursor, &stored_key, NULL, MDB_SET);
    if (result == MDB_SUCCESS)
        result = mdb_cursor_del(store->cursor, 0);
    return result == MDB_NOTFOUND || check(result, "write to", error);
}

static bool commit(void *self, hop_error *error) {
    lmdb_store *store = self;
    return check(mdb_txn_commit(store->transaction), "commit to", error);
}

static void close_store(void *self) {
    lmdb_store *store = self;
    if (store->environment != NULL)
        mdb_env_close(store->environment);
    free(store);
}

/* LMDB leaves this flag off, so a child process would inherit a way to write to the store. */
static int close_on_exec(MDB_env *environment) {
    int descriptor = -1;
    int result = mdb_env_get_fd(environment, &descriptor);
    if (result != MDB_SUCCESS)
        return result;
    return fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 ? MDB_SUCCESS : errno;
}

/* LMDB does not do this, and without it a loss of power could take the new file's name away. */
static int sync_directory(const char *directory) {
    int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int result = fsync(descriptor) == 0 ? MDB_SUCCESS : errno;
    close(descriptor);
    return result;
}

static bool open_environment(lmdb_store *store, const char *directory, hop_error *error) {
    hop_arena arena = {0};
    const char *path = hop_arena_printf(&arena, "%s/" HOP_LMDB_FILE_NAME, directory);
    bool is_open =
        check(mdb_env_create(&store->environment), "open", error) &&
        check(mdb_env_set_mapsize(store->environment, MAP_SIZE), "open", error) &&
        check(mdb_env_open(store->environment, path, MDB_NOSUBDIR, 0600), "open", error) &&
        check(close_on_exec(store->environment), "open", error) &&
        check(sync_directory(directory), "sync", error);
    hop_arena_free(&arena);
    return is_open;
}

hop_store *hop_lmdb_store_open(const char *directory, hop_error *error) {
    static const hop_store_operations operations = {
        .begin = begin,
        .seek = seek,
        .put = put,
        .remove = remove_key,
        .commit = commit,
        .roll_back = roll_back,
        .close = close_store,
    };
    lmdb_store *store = hop_allocate(1, sizeof *store);
    if (open_environment(store, directory, error))
        return hop_store_new(&operations, store);
    close_store(store);
    return NULL;
}
