#include "runtime/store/postgres/cache.h"

#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/store/postgres/skip_list.h"

#include <stdlib.h>

/* A read fetches a few rows. Once the last of them is reached, the next read fetches more. */
#define FIRST_READ_COUNT 4
#define READ_GROWTH 4
#define LARGEST_READ_COUNT 1024

/* What PostgreSQL takes for a row besides its key and value, in the table and its index. */
#define STORED_OVERHEAD 64

/* A key of which it is known whether it has an entry. One that has none marks an end of a gap. */
typedef struct {
    hop_skip_node node;
    uint8_t *value; /* NULL if there is none, or if it has to be read. */
    size_t value_size;
    bool is_present;
    bool is_stored;       /* The table has a row for it, which is not among the deletions. */
    bool is_gap_empty;    /* No entry lies between it and the next key, or the end. */
    size_t read_count;    /* Of the read that it is the last row of, or 0. */
    size_t change_number; /* Its place among the puts, from 1, or 0. */
    uint64_t used_at;
} known_key;

struct hop_row_cache {
    hop_postgres_connection *connection;
    hop_skip_list keys;
    size_t capacity;
    size_t size;
    uint64_t clock; /* The bytes that have been used so far. */

    hop_arena change_arena;
    known_key **puts; /* NULL for one that has been removed since. */
    size_t put_count;
    hop_bytes *deletions;
    size_t deletion_count;
    int64_t growth;
};

static known_key *next_of(const hop_skip_node *node) {
    return (known_key *)node->next[0];
}

static known_key *key_before(const hop_skip_place *place) {
    return (known_key *)place->before[0];
}

static bool has_key(const known_key *known, hop_bytes key) {
    return known != NULL && hop_bytes_compare(known->node.key, key) == 0;
}

static bool has_changes(const hop_row_cache *cache) {
    return cache->put_count > 0 || cache->deletion_count > 0;
}

/* ---- Memory */

static size_t size_in_memory(const known_key *known) {
    return sizeof *known + known->node.height * sizeof(void *) + known->node.key.size +
           (known->value == NULL ? 0 : known->value_size);
}

static void touch(hop_row_cache *cache, known_key *known) {
    cache->clock += size_in_memory(known);
    known->used_at = cache->clock;
}

static known_key *add_key(hop_row_cache *cache, const hop_skip_place *place, hop_bytes key) {
    known_key *known = hop_skip_list_insert(&cache->keys, place, key);
    cache->size += size_in_memory(known);
    touch(cache, known);
    return known;
}

static void drop_value(hop_row_cache *cache, known_key *known) {
    cache->size -= known->value == NULL ? 0 : known->value_size;
    free(known->value);
    known->value = NULL;
}

/* `value` may be NULL, or borrowed from the one that it replaces. */
static void set_value(hop_row_cache *cache, known_key *known, const uint8_t *value, size_t size) {
    uint8_t *copy = NULL;
    if (value != NULL || size == 0) {
        copy = hop_reallocate(NULL, hop_max(size, 1));
        hop_bytes_write(copy, hop_bytes_at(value, size));
        cache->size += size;
    }
    drop_value(cache, known);
    known->value = copy;
    known->value_size = size;
    known->is_present = true;
    touch(cache, known);
}

static void drop_key_after(hop_row_cache *cache, const hop_skip_place *place) {
    known_key *known = next_of(place->before[0]);
    drop_value(cache, known);
    cache->size -= size_in_memory(known);
    hop_skip_place_remove(place);
}

/* A key without an entry says nothing between two empty gaps, and seeks would step over it. */
static void join_gaps(hop_row_cache *cache, const hop_skip_place *place) {
    while (key_before(place)->is_gap_empty) {
        const known_key *known = next_of(place->before[0]);
        if (known == NULL || known->is_present || !known->is_gap_empty)
            return;
        drop_key_after(cache, place);
    }
}

static bool is_recent(const hop_row_cache *cache, const known_key *known) {
    return cache->clock - known->used_at < cache->capacity / 2;
}

/* Keeps what has been used lately, and the far end of each gap that has. */
static void shrink(hop_row_cache *cache) {
    hop_skip_place place = hop_skip_list_find(&cache->keys, (hop_bytes){0});
    for (known_key *known; (known = next_of(place.before[0])) != NULL;) {
        known_key *previous = key_before(&place);
        if (is_recent(cache, known)) {
            hop_skip_place_advance(&place);
        } else if (previous->is_gap_empty && is_recent(cache, previous)) {
            drop_value(cache, known);
            hop_skip_place_advance(&place);
        } else {
            previous->is_gap_empty = false;
            drop_key_after(cache, &place);
        }
    }
}

/* While there are changes nothing may be forgotten, or a read would bring back what is deleted. */
static bool should_shrink(const hop_row_cache *cache) {
    return cache->size > cache->capacity && !has_changes(cache);
}

/* ---- Reading */

static hop_bytes key_after(const hop_skip_node *node) {
    return node->next[0] == NULL ? (hop_bytes){0} : node->next[0]->key;
}

/* Takes in rows that begin just after `place`, or with the key before it. */
static void learn(hop_row_cache *cache, hop_skip_place place, const hop_rows *rows,
                  size_t read_count) {
    for (size_t index = 0; index < rows->count; index++) {
        hop_row row = hop_rows_at(rows, index);
        if (!has_key(key_before(&place), row.key)) {
            key_before(&place)->is_gap_empty = true;
            add_key(cache, &place, row.key);
            hop_skip_place_advance(&place);
        }
        set_value(cache, key_before(&place), row.value, row.value_size);
        key_before(&place)->is_stored = true;
    }
    key_before(&place)->is_gap_empty = rows->is_whole;
    key_before(&place)->read_count = rows->is_whole ? 0 : read_count;
}

/* Reads the start of the gap after `known`. */
static bool read_gap(hop_row_cache *cache, known_key *known, hop_error *error) {
    size_t count =
        hop_min(hop_max(READ_GROWTH * known->read_count, FIRST_READ_COUNT), LARGEST_READ_COUNT);
    hop_key_range gap = {
        .from = known->node.key, .is_exclusive = true, .until = key_after(&known->node)};
    hop_rows rows;
    if (!hop_rows_read(cache->connection, gap, count, &rows, error))
        return false;
    known->read_count = 0;
    hop_skip_place place = hop_skip_list_find(&cache->keys, known->node.key);
    hop_skip_place_advance(&place);
    learn(cache, place, &rows, count);
    hop_rows_free(&rows);
    return true;
}

/* Reads from a key in the midst of a gap. Afterwards it is the one after `place`. */
static bool read_from(hop_row_cache *cache, hop_skip_place place, hop_bytes key, hop_error *error) {
    hop_key_range rest = {.from = key, .until = key_after(place.before[0])};
    hop_rows rows;
    if (!hop_rows_read(cache->connection, rest, FIRST_READ_COUNT, &rows, error))
        return false;
    add_key(cache, &place, key);
    hop_skip_place_advance(&place);
    learn(cache, place, &rows, FIRST_READ_COUNT);
    hop_rows_free(&rows);
    return true;
}

/* Whoever reaches the last row of a read is likely to go on, and so finds no hole there. */
static bool read_ahead(hop_row_cache *cache, known_key *known, hop_error *error) {
    return known->read_count == 0 || known->is_gap_empty || read_gap(cache, known, error);
}

static bool read_value(hop_row_cache *cache, known_key *known, hop_error *error) {
    hop_rows rows;
    if (!hop_rows_read_one(cache->connection, known->node.key, &rows, error))
        return false;
    hop_row row = hop_rows_at(&rows, 0);
    set_value(cache, known, row.value, row.value_size);
    hop_rows_free(&rows);
    return true;
}

/* Afterwards `key` is either the one after `place`, or in an empty gap there. */
static bool locate(hop_row_cache *cache, hop_bytes key, hop_skip_place *place, hop_error *error) {
    *place = hop_skip_list_find(&cache->keys, key);
    known_key *next = next_of(place->before[0]);
    if (has_key(next, key))
        return read_ahead(cache, next, error);
    if (!key_before(place)->is_gap_empty)
        return read_from(cache, *place, key, error);
    touch(cache, key_before(place));
    return true;
}

static bool find_entry(hop_row_cache *cache, hop_bytes from, hop_bytes prefix, known_key **found,
                       hop_error *error) {
    hop_skip_place place;
    if (!locate(cache, from, &place, error))
        return false;
    for (*found = NULL;; hop_skip_place_advance(&place)) {
        join_gaps(cache, &place);
        known_key *known = next_of(place.before[0]);
        if (known == NULL || !hop_bytes_start_with(known->node.key, prefix))
            return true;
        touch(cache, known);
        if (known->is_present) {
            *found = known;
            return true;
        }
        if (!known->is_gap_empty && !read_gap(cache, known, error))
            return false;
    }
}

bool hop_row_cache_seek(hop_row_cache *cache, hop_bytes from, size_t prefix_size, hop_entry *entry,
                        hop_error *error) {
    if (should_shrink(cache))
        shrink(cache);
    known_key *known = NULL;
    *entry = (hop_entry){0};
    if (!find_entry(cache, from, hop_bytes_at(from.data, prefix_size), &known, error))
        return false;
    if (known == NULL)
        return true;
    if (!read_ahead(cache, known, error) ||
        (known->value == NULL && !read_value(cache, known, error)))
        return false;
    *entry = (hop_entry){known->node.key, hop_bytes_at(known->value, known->value_size)};
    return true;
}

/* ---- Changing */

static int64_t size_in_table(const known_key *known) {
    return known->is_present ? (int64_t)(known->node.key.size + known->value_size + STORED_OVERHEAD)
                             : 0;
}

bool hop_row_cache_put(hop_row_cache *cache, hop_bytes key, hop_bytes value, hop_error *error) {
    hop_skip_place place;
    if (!locate(cache, key, &place, error))
        return false;
    known_key *known = next_of(place.before[0]);
    if (!has_key(known, key)) {
        known = add_key(cache, &place, key);
        known->is_gap_empty = true;
    }
    cache->growth -= size_in_table(known);
    set_value(cache, known, value.data, value.size);
    cache->growth += size_in_table(known);
    if (known->change_number == 0) {
        HOP_PUSH(&cache->change_arena, cache->puts, cache->put_count, known);
        known->change_number = cache->put_count;
    }
    return true;
}

bool hop_row_cache_remove(hop_row_cache *cache, hop_bytes key, hop_error *error) {
    hop_skip_place place;
    if (!locate(cache, key, &place, error))
        return false;
    known_key *known = next_of(place.before[0]);
    if (!has_key(known, key))
        return true;
    if (known->is_stored)
        HOP_PUSH(&cache->change_arena, cache->deletions, cache->deletion_count,
                 hop_arena_copy(&cache->change_arena, key));
    if (known->change_number != 0)
        cache->puts[known->change_number - 1] = NULL;
    cache->growth -= size_in_table(known);
    drop_value(cache, known);
    known->is_present = known->is_stored = false;
    known->change_number = 0;
    join_gaps(cache, &place);
    return true;
}

int64_t hop_row_cache_growth(const hop_row_cache *cache) {
    return cache->growth;
}

static void send_puts(const hop_row_cache *cache, hop_rows_action action) {
    hop_row_writer writer = {.connection = cache->connection, .action = action};
    for (size_t index = 0; index < cache->put_count; index++) {
        const known_key *known = cache->puts[index];
        if (known != NULL && known->is_stored == (action == HOP_ROWS_UPDATE))
            hop_row_writer_add(&writer, (hop_entry){known->node.key,
                                                    hop_bytes_at(known->value, known->value_size)});
    }
    hop_row_writer_finish(&writer);
}

/* Deletions go first, since a key may have been put again after its removal. */
void hop_row_cache_send_changes(const hop_row_cache *cache) {
    hop_row_writer writer = {.connection = cache->connection, .action = HOP_ROWS_DELETE};
    for (size_t index = 0; index < cache->deletion_count; index++)
        hop_row_writer_add(&writer, (hop_entry){.key = cache->deletions[index]});
    hop_row_writer_finish(&writer);
    send_puts(cache, HOP_ROWS_UPDATE);
    send_puts(cache, HOP_ROWS_INSERT);
}

static void clear_changes(hop_row_cache *cache) {
    hop_arena_reset(&cache->change_arena);
    cache->puts = NULL;
    cache->put_count = 0;
    cache->deletions = NULL;
    cache->deletion_count = 0;
    cache->growth = 0;
}

void hop_row_cache_keep_changes(hop_row_cache *cache) {
    for (size_t index = 0; index < cache->put_count; index++) {
        known_key *known = cache->puts[index];
        if (known == NULL)
            continue;
        known->is_stored = true;
        known->change_number = 0;
    }
    clear_changes(cache);
    if (should_shrink(cache))
        shrink(cache);
}

void hop_row_cache_undo_changes(hop_row_cache *cache) {
    if (has_changes(cache))
        hop_row_cache_forget(cache);
}

void hop_row_cache_forget(hop_row_cache *cache) {
    clear_changes(cache);
    hop_skip_place start = hop_skip_list_find(&cache->keys, (hop_bytes){0});
    while (next_of(cache->keys.head) != NULL)
        drop_key_after(cache, &start);
}

hop_row_cache *hop_row_cache_new(hop_postgres_connection *connection, size_t capacity) {
    hop_row_cache *cache = hop_allocate(1, sizeof *cache);
    cache->connection = connection;
    cache->keys = hop_skip_list_new(sizeof(known_key));
    cache->capacity = capacity;
    return cache;
}

void hop_row_cache_free(hop_row_cache *cache) {
    hop_row_cache_forget(cache);
    hop_skip_list_free(&cache->keys);
    hop_arena_free(&cache->change_arena);
    free(cache);
}
