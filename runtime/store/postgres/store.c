#include "runtime/store/postgres/store.h"

#include "runtime/base/memory.h"
#include "runtime/store/postgres/cache.h"
#include "runtime/store/postgres/schema.h"

#include <stdlib.h>

#define WALK_COUNT 1024

typedef struct {
    hop_postgres_connection *connection;
    hop_row_cache *cache;
    uint64_t used_at_start;

    /* A walk goes past the cache, as it comes back to nothing. */
    hop_rows walked_rows;
    size_t walked_count;
    hop_rows large_row;

    hop_tenure *tenure; /* NULL for a snapshot, which has the next two instead. */
    hop_schema_name schema;
    hop_postgres_connection own_connection;
} postgres_store;

/* A transaction that only reads may be long, and the tenure has to be kept meanwhile. */
static bool keep_tenure(const postgres_store *store, hop_error *error) {
    return store->tenure == NULL || hop_tenure_keep(store->tenure, error);
}

static bool seek(void *self, hop_bytes from, size_t prefix_size, hop_entry *entry,
                 hop_error *error) {
    return hop_row_cache_seek(((postgres_store *)self)->cache, from, prefix_size, entry, error);
}

static bool walk_further(postgres_store *store, hop_error *error) {
    hop_key_range rest = {0};
    if (store->walked_count > 0)
        rest =
            (hop_key_range){.from = hop_rows_at(&store->walked_rows, store->walked_count - 1).key,
                            .is_exclusive = true};
    hop_rows rows;
    if (!keep_tenure(store, error) ||
        !hop_rows_read(store->connection, rest, WALK_COUNT, &rows, error))
        return false;
    hop_rows_free(&store->walked_rows);
    store->walked_rows = rows;
    store->walked_count = 0;
    return true;
}

static bool walk(void *self, hop_entry *entry, hop_error *error) {
    postgres_store *store = self;
    const hop_rows *rows = &store->walked_rows;
    *entry = (hop_entry){0};
    hop_rows_free(&store->large_row);
    if (store->walked_count == rows->count && !rows->is_whole && !walk_further(store, error))
        return false;
    if (store->walked_count == rows->count)
        return true;

    hop_row row = hop_rows_at(rows, store->walked_count++);
    if (row.value == NULL) {
        if (!hop_rows_read_one(store->connection, row.key, &store->large_row, error))
            return false;
        row = hop_rows_at(&store->large_row, 0);
    }
    *entry = (hop_entry){row.key, hop_bytes_at(row.value, row.value_size)};
    return true;
}

static void end_walk(postgres_store *store) {
    hop_rows_free(&store->walked_rows);
    hop_rows_free(&store->large_row);
    store->walked_count = 0;
}

static bool put(void *self, hop_bytes key, hop_bytes value, hop_error *error) {
    return hop_row_cache_put(((postgres_store *)self)->cache, key, value, error);
}

static bool remove_key(void *self, hop_bytes key, hop_error *error) {
    return hop_row_cache_remove(((postgres_store *)self)->cache, key, error);
}

/* A server does not tell how much of its disk is free. */
static hop_space space(void *self) {
    const postgres_store *store = self;
    int64_t used = (int64_t)store->used_at_start + hop_row_cache_growth(store->cache);
    return (hop_space){.used = used < 0 ? 0 : (uint64_t)used, .room = UINT64_MAX};
}

static void close_store(void *self) {
    postgres_store *store = self;
    hop_row_cache_free(store->cache);
    hop_postgres_close(&store->own_connection);
    free(store);
}

/* ---- Under a tenure */

static bool begin(void *self, hop_error *error) {
    postgres_store *store = self;
    store->used_at_start = hop_tenure_control(store->tenure)->used;
    return keep_tenure(store, error);
}

static void roll_back(void *self) {
    postgres_store *store = self;
    end_walk(store);
    hop_row_cache_undo_changes(store->cache);
}

static bool send_and_commit(postgres_store *store, hop_error *error) {
    if (!hop_tenure_begin_commit(store->tenure, space(store).used, error))
        return false;
    hop_row_cache_send_changes(store->cache);
    return hop_tenure_end_commit(store->tenure, error);
}

static bool commit(void *self, hop_error *error) {
    postgres_store *store = self;
    end_walk(store);
    bool is_committed = send_and_commit(store, error);
    if (is_committed)
        hop_row_cache_keep_changes(store->cache);
    else
        hop_row_cache_undo_changes(store->cache);
    return is_committed;
}

hop_store *hop_postgres_store_open(hop_tenure *tenure, size_t cache_size) {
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
    postgres_store *store = hop_allocate(1, sizeof *store);
    store->tenure = tenure;
    store->connection = hop_tenure_connection(tenure);
    store->cache = hop_row_cache_new(store->connection, cache_size);
    return hop_store_new(&operations, store);
}

/* ---- A snapshot */

static void end_snapshot(void *self) {
    postgres_store *store = self;
    end_walk(store);
    hop_row_cache_forget(store->cache);
    hop_postgres_send(store->connection, (hop_statement){.text = "rollback"}, HOP_NO_ARGUMENTS);
    if (!hop_postgres_complete(store->connection, &(hop_error){0}))
        hop_postgres_close(store->connection);
}

/* Emptying the table would show even in a snapshot, and the lock makes a move wait with that. */
static bool begin_snapshot(void *self, hop_error *error) {
    postgres_store *store = self;
    hop_postgres_connection *connection = store->connection;
    hop_statement start = {.text = "begin isolation level repeatable read, read only"};
    hop_statement lock = {.text = "lock table records in access share mode"};
    hop_postgres_send(connection, start, HOP_NO_ARGUMENTS);
    hop_postgres_send(connection, lock, HOP_NO_ARGUMENTS);
    hop_control control;
    if (hop_control_read(connection, &control, error) &&
        hop_control_check_ready(connection, &control, error)) {
        store->used_at_start = control.used;
        return true;
    }
    end_snapshot(store);
    return false;
}

static bool refuse_commit(void *self, hop_error *error) {
    end_snapshot(self);
    return hop_error_set(error, HOP_STORE_FAILED, "cannot write to a snapshot of the store");
}

hop_store *hop_postgres_snapshot_open(const hop_database_url *url, const char *module,
                                      hop_error *error) {
    static const hop_store_operations operations = {
        .begin = begin_snapshot,
        .seek = seek,
        .walk = walk,
        .put = put,
        .remove = remove_key,
        .commit = refuse_commit,
        .roll_back = end_snapshot,
        .space = space,
        .close = close_store,
    };
    postgres_store *store = hop_allocate(1, sizeof *store);
    store->schema = hop_postgres_schema_name(module);
    store->own_connection = (hop_postgres_connection){.url = url, .schema = store->schema.text};
    store->connection = &store->own_connection;
    store->cache = hop_row_cache_new(store->connection, HOP_POSTGRES_CACHE_SIZE);
    if (hop_postgres_enter(store->connection, NULL, error))
        return hop_store_new(&operations, store);
    close_store(store);
    return NULL;
}
