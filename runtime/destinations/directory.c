#include "runtime/destinations/directory.h"

#include "runtime/base/hint.h"
#include "runtime/base/text.h"
#include "runtime/store/record.h"

#include <sodium.h>

#define PRESENT_SCHEMA 0

static hop_queue *add_queue(hop_directory *directory, const hop_queue_record *record) {
    hop_arena *arena = &directory->arena;
    const hop_queue_record *kept = hop_arena_unpack(arena, &twohop__store__destination__descriptor,
                                                    hop_arena_pack(arena, &record->base));
    hop_queue *queue = hop_queue_new(kept, arena);
    HOP_PUSH(arena, directory->queues, directory->count, queue);
    return queue;
}

void hop_directory_load(hop_directory *directory, hop_transaction *transaction) {
    for (;;) {
        const hop_queue_record *record =
            hop_record_get(transaction, HOP_KEY(HOP_KEY_DESTINATION, directory->count + 1),
                           &twohop__store__destination__descriptor);
        if (record == NULL)
            return;
        add_queue(directory, record);
    }
}

void hop_directory_free(hop_directory *directory) {
    hop_arena_free(&directory->arena);
    *directory = (hop_directory){0};
}

hop_queue *hop_directory_find(const hop_directory *directory, const char *name) {
    hop_queue *found = NULL;
    for (size_t index = 0; index < directory->count; index++) {
        const hop_queue_record *record = hop_queue_record_of(directory->queues[index]);
        if (record->successor == 0 && hop_text_equals(record->name, name) &&
            (found == NULL || !record->retired))
            found = directory->queues[index];
    }
    return found;
}

static bool has_short_name(const hop_queue_record *record, const char *name) {
    const char *dot = strchr(record->name, '.');
    return dot != NULL && hop_text_equals(dot + 1, name);
}

bool hop_directory_means(const hop_directory *directory, const char *name, const hop_queue *queue) {
    const hop_queue_record *record = hop_queue_record_of(queue);
    if (record->retired || !(hop_text_equals(record->name, name) || has_short_name(record, name)))
        return false;
    for (size_t index = 0; record->is_of_client && index < directory->count; index++) {
        const hop_queue_record *other = hop_queue_record_of(directory->queues[index]);
        if (!other->retired && !other->is_of_client && has_short_name(other, name))
            return false;
    }
    return true;
}

hop_queue *hop_directory_choose(const hop_directory *directory, const char *name,
                                hop_error *error) {
    hop_hint all = {.wanted = name};
    hop_hint matches = {.wanted = name};
    hop_queue *match = NULL;
    size_t match_count = 0;
    for (size_t index = 0; index < directory->count; index++) {
        const hop_queue_record *record = hop_queue_record_of(directory->queues[index]);
        if (record->retired)
            continue;
        hop_hint_offer(&all, record->name);
        if (hop_directory_means(directory, name, directory->queues[index])) {
            hop_hint_offer(&matches, record->name);
            match = directory->queues[index];
            match_count++;
        }
    }
    if (match_count == 0)
        hop_error_set(error, HOP_INVALID, "there is no destination \"%.128s\". %s", name,
                      hop_hint_sentence(&all));
    if (match_count > 1)
        hop_error_set(error, HOP_INVALID, "\"%s\" can mean several. Write one of: %s", name,
                      hop_hint_names(&matches));
    return match_count == 1 ? match : NULL;
}

hop_queue *hop_directory_add(hop_directory *directory, hop_queue_record record) {
    record.number = (uint32_t)directory->count + 1;
    hop_queue *queue = add_queue(directory, &record);
    hop_queue_amend(queue);
    return queue;
}

hop_queue *hop_directory_resolve(const hop_directory *directory, uint32_t number) {
    /* Renaming makes no cycle, but a damaged store might. */
    for (size_t step = 0; step < directory->count; step++) {
        if (number == 0 || number > directory->count)
            return NULL;
        hop_queue *queue = directory->queues[number - 1];
        number = hop_queue_record_of(queue)->successor;
        if (number == 0)
            return queue;
    }
    return NULL;
}

hop_queue *hop_directory_follow(const hop_directory *directory, const char *name) {
    hop_queue *found = hop_directory_find(directory, name);
    for (size_t index = directory->count; found == NULL && index > 0; index--)
        if (hop_text_equals(hop_queue_record_of(directory->queues[index - 1])->name, name))
            found = hop_directory_resolve(directory, (uint32_t)index);
    return found;
}

/* The top bit keeps it apart from the numbers of destinations. */
static uint64_t number_by_content(hop_bytes schema) {
    uint64_t hash[crypto_generichash_BYTES_MIN / sizeof(uint64_t)];
    crypto_generichash((uint8_t *)hash, sizeof hash, schema.data, schema.size, NULL, 0);
    return hash[0] | UINT64_C(1) << 63;
}

static uint64_t schema_number_of(const hop_queue *queue) {
    const hop_queue_record *record = hop_queue_record_of(queue);
    if (!hop_directory_has_own_schema(queue))
        return PRESENT_SCHEMA;
    return record->schema != 0 ? record->schema : record->number;
}

void hop_directory_retire(hop_queue *queue, hop_transaction *transaction) {
    hop_bytes schema = hop_directory_schema_of(queue, transaction);
    hop_queue_record *record = hop_queue_amend(queue);
    record->retired = true;
    record->schema = number_by_content(schema);
    hop_record_put_bytes(transaction, HOP_KEY(HOP_KEY_SCHEMA, record->schema), schema);
}

static bool needs_schema(const hop_directory *directory, uint64_t number) {
    for (size_t index = 0; index < directory->count; index++)
        if (schema_number_of(directory->queues[index]) == number)
            return true;
    return false;
}

void hop_directory_drop_unused_schemas(const hop_directory *directory,
                                       hop_transaction *transaction) {
    uint64_t number = PRESENT_SCHEMA;
    while (number != UINT64_MAX &&
           (number = hop_index_next(transaction, HOP_KEY(HOP_KEY_SCHEMA, number + 1))) != 0)
        if (!needs_schema(directory, number))
            hop_record_remove(transaction, HOP_KEY(HOP_KEY_SCHEMA, number));
}

void hop_directory_set_schema(hop_transaction *transaction, hop_bytes descriptor_set) {
    hop_record_put_bytes(transaction, HOP_KEY(HOP_KEY_SCHEMA, PRESENT_SCHEMA), descriptor_set);
}

bool hop_directory_present_schema(hop_transaction *transaction, hop_bytes *descriptor_set) {
    return hop_record_get_bytes(transaction, HOP_KEY(HOP_KEY_SCHEMA, PRESENT_SCHEMA),
                                descriptor_set);
}

hop_bytes hop_directory_schema_of(const hop_queue *queue, hop_transaction *transaction) {
    return hop_record_require_bytes(transaction, HOP_KEY(HOP_KEY_SCHEMA, schema_number_of(queue)));
}

void hop_directory_save(const hop_directory *directory, hop_transaction *transaction) {
    for (size_t index = 0; index < directory->count; index++)
        hop_queue_save(directory->queues[index], transaction);
}

void hop_directory_end_transaction(const hop_directory *directory, bool is_committed) {
    for (size_t index = 0; index < directory->count; index++) {
        if (is_committed)
            hop_queue_committed(directory->queues[index]);
        else
            hop_queue_rolled_back(directory->queues[index]);
    }
}
