#include "runtime/store/memory_store.h"

#include "runtime/base/memory.h"

#include <stdlib.h>

typedef struct {
    size_t key_size;
    size_t value_size;
    uint8_t data[];
} row;

/* One write: the row that it took out, the row that it put in, or both. */
typedef struct {
    row *before;
    row *after;
} change;

typedef struct {
    row **rows; /* Sorted by key. */
    size_t row_count;
    size_t row_capacity;
    size_t used;
    size_t walked_count;
    hop_arena journal_arena;
    change *journal;
    size_t change_count;
} memory_store;

static hop_bytes key_of(const row *stored) {
    return hop_bytes_at(stored->data, stored->key_size);
}

static size_t first_not_below(const memory_store *store, hop_bytes key) {
    size_t low = 0;
    size_t high = store->row_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (hop_bytes_compare(key_of(store->rows[middle]), key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void insert(memory_store *store, row *added) {
    if (store->row_count == store->row_capacity) {
        store->row_capacity = 2 * store->row_capacity + 16;
        store->rows = hop_reallocate(store->rows, store->row_capacity * sizeof(row *));
    }
    size_t index = first_not_below(store, key_of(added));
    size_t later_count = store->row_count - index;
    memmove(store->rows + index + 1, store->rows + index, later_count * sizeof(row *));
    store->rows[index] = added;
    store->row_count++;
    store->used += added->key_size + added->value_size;
}

/* Returns the row that had `key`, or NULL. */
static row *extract(memory_store *store, hop_bytes key) {
    size_t index = first_not_below(store, key);
    if (index == store->row_count || hop_bytes_compare(key_of(store->rows[index]), key) != 0)
        return NULL;
    row *found = store->rows[index];
    store->row_count--;
    store->used -= found->key_size + found->value_size;
    size_t later_count = store->row_count - index;
    memmove(store->rows + index, store->rows + index + 1, later_count * sizeof(row *));
    return found;
}

static void replace(memory_store *store, hop_bytes key, row *after) {
    change made = {.before = extract(store, key), .after = after};
    if (after != NULL)
        insert(store, after);
    HOP_PUSH(&store->journal_arena, store->journal, store->change_count, made);
}

static bool begin(void *self, hop_error *error) {
    (void)error;
    memory_store *store = self;
    hop_arena_reset(&store->journal_arena);
    store->journal = NULL;
    store->walked_count = 0;
    store->change_count = 0;
    return true;
}

static hop_entry entry_at(const memory_store *store, size_t index) {
    if (index >= store->row_count)
        return (hop_entry){0};
    const row *found = store->rows[index];
    return (hop_entry){key_of(found),
                       hop_bytes_at(found->data + found->key_size, found->value_size)};
}

static bool seek(void *self, hop_bytes from, size_t prefix_size, hop_entry *entry,
                 hop_error *error) {
    (void)prefix_size;
    (void)error;
    *entry = entry_at(self, first_not_below(self, from));
    return true;
}

static bool walk(void *self, hop_entry *entry, hop_error *error) {
    (void)error;
    memory_store *store = self;
    *entry = entry_at(store, store->walked_count++);
    return true;
}

static bool put(void *self, hop_bytes key, hop_bytes value, hop_error *error) {
    (void)error;
    row *added = hop_allocate(1, sizeof *added + key.size + value.size);
    added->key_size = key.size;
    added->value_size = value.size;
    memcpy(added->data, key.data, key.size);
    if (value.size > 0)
        memcpy(added->data + key.size, value.data, value.size);
    replace(self, key, added);
    return true;
}

static bool remove_key(void *self, hop_bytes key, hop_error *error) {
    (void)error;
    replace(self, key, NULL);
    return true;
}

static bool commit(void *self, hop_error *error) {
    (void)error;
    const memory_store *store = self;
    for (size_t index = 0; index < store->change_count; index++)
        free(store->journal[index].before);
    return true;
}

static void roll_back(void *self) {
    memory_store *store = self;
    for (size_t index = store->change_count; index-- > 0;) {
        change made = store->journal[index];
        if (made.after != NULL)
            free(extract(store, key_of(made.after)));
        if (made.before != NULL)
            insert(store, made.before);
    }
}

static hop_space space(void *self) {
    return (hop_space){.used = ((const memory_store *)self)->used, .room = UINT64_MAX};
}

static void close_store(void *self) {
    memory_store *store = self;
    for (size_t index = 0; index < store->row_count; index++)
        free(store->rows[index]);
    free(store->rows);
    hop_arena_free(&store->journal_arena);
    free(store);
}

hop_store *hop_memory_store_open(void) {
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
    return hop_store_new(&operations, hop_allocate(1, sizeof(memory_store)));
}
