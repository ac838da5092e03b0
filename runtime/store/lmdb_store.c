#include "runtime/store/lmdb_store.h"

#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/store/disk_reserve.h"
#include "runtime/store/lmdb_damage.h"
#include "runtime/store/lmdb_growth.h"

#include <errno.h>
#include <fcntl.h>
#include <lmdb.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    hop_arena arena;
    const char *path;
    unsigned flags;
    hop_disk_reserve reserve;

    MDB_env *environment;
    int descriptor;
    hop_lmdb_growth growth;
    size_t last_commit;

    MDB_dbi database;
    MDB_txn *transaction;
    /* A key on the page where a cursor stands needs no search. Removing goes on at the other end
     * of a queue from the rest, so it has a cursor of its own. */
    MDB_cursor *cursor;
    MDB_cursor *remover;
    MDB_cursor *walker; /* Once a walk has begun. */
    size_t walked_count;
    uint64_t used_at_start;
    uint64_t capacity; /* At the start too. The file never shrinks, so all of it counts. */
    bool has_committed;
    bool has_lacked_space;
} lmdb_store;

static bool check(int result, const char *action, hop_error *error) {
    bool is_damage =
        result == MDB_INVALID || result == MDB_CORRUPTED || result == MDB_PAGE_NOTFOUND;
    return result == MDB_SUCCESS ||
           hop_error_set(error, HOP_STORE_FAILED, "cannot %s the store: %s%s", action,
                         mdb_strerror(result),
                         is_damage ? ". It is truncated or damaged. Restore a backup" : "");
}

static bool refuse_for_space(hop_error *error) {
    return hop_error_set(error, HOP_STORE_FAILED, "cannot write to the store: its disk is full");
}

/* A write that is cut short by a full disk gives EIO, so the disk itself is asked. */
static bool check_write(lmdb_store *store, int result, hop_error *error) {
    if (result == MDB_SUCCESS)
        return true;
    store->has_lacked_space =
        hop_disk_reserve_release_if_full(&store->reserve) || result == MDB_MAP_FULL;
    if (store->has_lacked_space)
        return refuse_for_space(error);
    return check(result, "write to", error);
}

/* LMDB leaves this flag off, so a child process would inherit a way to write to the store. */
static int close_on_exec(lmdb_store *store) {
    int result = mdb_env_get_fd(store->environment, &store->descriptor);
    if (result != MDB_SUCCESS)
        return result;
    return fcntl(store->descriptor, F_SETFD, FD_CLOEXEC) == 0 ? MDB_SUCCESS : errno;
}

static void close_environment(lmdb_store *store) {
    if (store->environment != NULL)
        mdb_env_close(store->environment);
    store->environment = NULL;
}

static bool open_environment(lmdb_store *store, hop_error *error) {
    if (!check(mdb_env_create(&store->environment), "open", error))
        return false;

    hop_lmdb_guard(store->environment);
    bool is_open =
        check(mdb_env_set_mapsize(store->environment, HOP_LMDB_MAP_SIZE), "open", error) &&
        check(mdb_env_open(store->environment, store->path, store->flags, 0600), "open", error) &&
        check(close_on_exec(store), "open", error) &&
        check(hop_lmdb_is_truncated(store->environment) ? MDB_INVALID : MDB_SUCCESS, "open", error);
    if (is_open)
        store->growth = hop_lmdb_growth_of(store->environment, store->descriptor);
    else
        close_environment(store);
    return is_open;
}

static size_t find_last_commit(const lmdb_store *store) {
    MDB_envinfo facts = {0};
    mdb_env_info(store->environment, &facts);
    return facts.me_last_txnid;
}

/* After a commit has failed at its last step, LMDB does nothing more until it is opened again. */
static bool reopen(lmdb_store *store, hop_error *error) {
    close_environment(store);
    if (!open_environment(store, error))
        return false;
    if (find_last_commit(store) == store->last_commit)
        return true;

    close_environment(store);
    return hop_error_set(error, HOP_STORE_FAILED,
                         "a commit that failed has reached the disk after all. Restart the engine");
}

static uint64_t used_space(const lmdb_store *store) {
    MDB_stat pages = {0};
    mdb_stat(store->transaction, store->database, &pages);
    return (pages.ms_branch_pages + pages.ms_leaf_pages + pages.ms_overflow_pages) * pages.ms_psize;
}

static uint64_t free_space(const lmdb_store *store, uint64_t used) {
    return store->capacity - hop_min(store->capacity, used);
}

static hop_space space(void *self) {
    lmdb_store *store = self;
    uint64_t used = used_space(store);
    uint64_t left = free_space(store, used);
    return (hop_space){.used = used, .room = left - hop_min(left, 2 * store->reserve.size)};
}

static MDB_val value_of(hop_bytes bytes) {
    return (MDB_val){.mv_size = bytes.size, .mv_data = bytes.size > 0 ? (void *)bytes.data : ""};
}

static void roll_back(void *self) {
    lmdb_store *store = self;
    mdb_cursor_close(store->cursor);
    mdb_cursor_close(store->remover);
    mdb_cursor_close(store->walker);
    mdb_txn_abort(store->transaction);
}

static int begin_transaction(lmdb_store *store) {
    if (store->environment == NULL)
        return MDB_PANIC;

    /* A backup that was killed would otherwise keep every page from being reused. */
    mdb_reader_check(store->environment, NULL);
    unsigned read_only = store->flags & MDB_RDONLY;
    if (!read_only && hop_lmdb_limit_growth(&store->growth) != MDB_SUCCESS)
        return MDB_PANIC; /* It has lost its map. */
    if (store->has_lacked_space) {
        hop_lmdb_release_recent_pages(&store->growth);
        store->last_commit = find_last_commit(store);
        store->has_lacked_space = false;
    }
    return mdb_txn_begin(store->environment, NULL, read_only, &store->transaction);
}

static bool begin(void *self, hop_error *error) {
    lmdb_store *store = self;
    int result = begin_transaction(store);
    if (result == MDB_PANIC && !reopen(store, error))
        return false;
    if (result == MDB_PANIC)
        result = begin_transaction(store);
    if (!check(result, "read", error))
        return false;

    store->capacity = store->growth.backed_size + hop_disk_reserve_free_space(&store->reserve);
    store->walker = NULL;
    store->walked_count = 0;
    result = mdb_dbi_open(store->transaction, NULL, 0, &store->database);
    if (result == MDB_SUCCESS)
        result = mdb_cursor_open(store->transaction, store->database, &store->cursor);
    if (result == MDB_SUCCESS)
        result = mdb_cursor_open(store->transaction, store->database, &store->remover);
    if (result == MDB_SUCCESS)
        store->used_at_start = used_space(store);
    else
        mdb_txn_abort(store->transaction);
    return check(result, "read", error);
}

static int move_cursor(MDB_cursor *cursor, MDB_cursor_op move, hop_bytes from, hop_entry *entry) {
    MDB_val key = value_of(from);
    MDB_val value;
    int result = HOP_GUARDED(mdb_cursor_get(cursor, &key, &value, move));
    *entry = (hop_entry){0};
    if (result == MDB_SUCCESS) {
        entry->key = hop_bytes_at(key.mv_data, key.mv_size);
        entry->value = hop_bytes_at(value.mv_data, value.mv_size);
    }
    return result;
}

static bool seek(void *self, hop_bytes from, size_t prefix_size, hop_entry *entry,
                 hop_error *error) {
    (void)prefix_size;
    const lmdb_store *store = self;
    int result = move_cursor(store->cursor, MDB_SET_RANGE, from, entry);
    return result == MDB_NOTFOUND || check(result, "read", error);
}

/* A damaged page can end a walk early or lead it in a circle, and only the count shows that. */
static bool walk(void *self, hop_entry *entry, hop_error *error) {
    lmdb_store *store = self;
    if (store->walker == NULL &&
        !check(mdb_cursor_open(store->transaction, store->database, &store->walker), "read", error))
        return false;
    MDB_stat facts = {0};
    mdb_stat(store->transaction, store->database, &facts);
    int result = move_cursor(store->walker, MDB_NEXT, (hop_bytes){0}, entry);
    if (result != MDB_SUCCESS && result != MDB_NOTFOUND)
        return check(result, "read", error);
    bool is_due = store->walked_count++ < facts.ms_entries;
    bool is_there = entry->key.size > 0 && entry->key.size <= HOP_MAX_KEY_SIZE;
    return check((is_due ? is_there : result == MDB_NOTFOUND) ? MDB_SUCCESS : MDB_CORRUPTED, "read",
                 error);
}

static bool put(void *self, hop_bytes key, hop_bytes value, hop_error *error) {
    lmdb_store *store = self;
    MDB_val stored_key = value_of(key);
    MDB_val stored_value = value_of(value);
    int result = HOP_GUARDED(mdb_cursor_put(store->cursor, &stored_key, &stored_value, 0));
    return check_write(store, result, error);
}

static bool remove_key(void *self, hop_bytes key, hop_error *error) {
    lmdb_store *store = self;
    MDB_val stored_key = value_of(key);
    int result = HOP_GUARDED(mdb_cursor_get(store->remover, &stored_key, NULL, MDB_SET));
    if (result == MDB_SUCCESS)
        result = HOP_GUARDED(mdb_cursor_del(store->remover, 0));
    return result == MDB_NOTFOUND || check_write(store, result, error);
}

/* The last of the reserve is for transactions that free space, and for the one that starts a run.
 */
static bool leaves_room_to_delete(lmdb_store *store) {
    uint64_t used = used_space(store);
    return !store->has_committed || used <= store->used_at_start ||
           free_space(store, used) >= store->reserve.size / 2;
}

static bool commit(void *self, hop_error *error) {
    lmdb_store *store = self;
    if (!leaves_room_to_delete(store)) {
        roll_back(store);
        return refuse_for_space(error);
    }
    if (!check_write(store, HOP_GUARDED(hop_lmdb_commit(&store->growth, store->cursor)), error))
        return false;

    store->has_committed = true;
    store->last_commit = find_last_commit(store);
    return true;
}

static void close_store(void *self) {
    lmdb_store *store = self;
    close_environment(store);
    hop_disk_reserve_close(&store->reserve);
    hop_arena_free(&store->arena);
    free(store);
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

static lmdb_store *new_store(const char *path, const char *ending, unsigned flags) {
    lmdb_store *store = hop_allocate(1, sizeof *store);
    store->path = hop_arena_printf(&store->arena, "%s%s", path, ending);
    store->flags = MDB_NOSUBDIR | flags;
    store->reserve.file = -1;
    return store;
}

static hop_store *finish_opening(lmdb_store *store, bool is_open) {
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
    if (!is_open) {
        close_store(store);
        return NULL;
    }
    store->last_commit = find_last_commit(store);
    return hop_store_new(&operations, store);
}

static bool is_empty(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && file.st_size == 0;
}

/* LMDB would take an empty file for a new store. The reserve's file is made once a store is whole.
 */
static bool has_been_emptied(const char *path, const char *reserve_path) {
    return is_empty(path) && access(reserve_path, F_OK) == 0;
}

static hop_store *open_for_reading(lmdb_store *store, hop_error *error) {
    bool is_open = check(is_empty(store->path) ? MDB_INVALID : MDB_SUCCESS, "open", error) &&
                   open_environment(store, error);
    return finish_opening(store, is_open);
}

hop_store *hop_lmdb_store_open(const char *directory, hop_error *error) {
    lmdb_store *store = new_store(directory, "/" HOP_LMDB_FILE_NAME, 0);
    const char *reserve = hop_arena_printf(&store->arena, "%s-reserve", store->path);
    bool is_open =
        check(has_been_emptied(store->path, reserve) ? MDB_INVALID : MDB_SUCCESS, "open", error) &&
        open_environment(store, error) &&
        check(mdb_env_sync(store->environment, true), "sync", error) &&
        check(sync_directory(directory), "sync", error) &&
        check(hop_disk_reserve_open(&store->reserve, reserve) ? MDB_SUCCESS : errno, "open", error);
    return finish_opening(store, is_open);
}

hop_store *hop_lmdb_snapshot_open(const char *directory, hop_error *error) {
    return open_for_reading(new_store(directory, "/" HOP_LMDB_FILE_NAME, MDB_RDONLY), error);
}

hop_store *hop_lmdb_file_read(const char *path, hop_error *error) {
    return open_for_reading(new_store(path, "", MDB_RDONLY | MDB_NOLOCK), error);
}

hop_store *hop_lmdb_file_create(const char *path, hop_error *error) {
    lmdb_store *store = new_store(path, "", MDB_NOLOCK);
    return finish_opening(store, open_environment(store, error));
}
