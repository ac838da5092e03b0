/* Every destination that the store has known. One that leaves the descriptor is retired but kept,
 * because failed events still name it by its number. */
#pragma once

#include "runtime/destinations/queue.h"

/* A zeroed directory is empty. The queue at index i has the number i + 1. */
typedef struct {
    hop_queue **queues;
    size_t count;
    hop_arena arena;
} hop_directory;

void hop_directory_load(hop_directory *directory, hop_transaction *transaction);
void hop_directory_free(hop_directory *directory);

/* Returns NULL if no destination has `name`. One that was renamed has given its name up, and one
 * that is retired yields to one that is not. */
hop_queue *hop_directory_find(const hop_directory *directory, const char *name);

/* Whether `name`, which may leave out its prefix, can mean `queue`. No name that a client chooses
 * makes one of the descriptor's ambiguous. */
bool hop_directory_means(const hop_directory *directory, const char *name, const hop_queue *queue);

/* The destination that an operator means by `name`, which may leave out a prefix such as
 * "component." if only one has the rest. It is not retired. Else NULL, with HOP_INVALID. */
HOP_MUST_USE hop_queue *hop_directory_choose(const hop_directory *directory, const char *name,
                                             hop_error *error);

/* Copies `record`, and numbers it. If the transaction then fails, the queue stays as `record` has
 * it, but is not stored. No later one may be stored before it. */
HOP_NEVER_NULL hop_queue *hop_directory_add(hop_directory *directory, hop_queue_record record);

/* The destination that has, or through renaming has inherited, `number`. NULL if there is none. */
hop_queue *hop_directory_resolve(const hop_directory *directory, uint32_t number);

/* The same for a name, which may be one that a destination has given up. */
hop_queue *hop_directory_follow(const hop_directory *directory, const char *name);

/* Retires `queue` together with the present schema, so that its events can still be read. All that
 * retire with one schema share a copy of it. */
void hop_directory_retire(hop_queue *queue, hop_transaction *transaction);

/* Those are the copies whose destinations have all come back. */
void hop_directory_drop_unused_schemas(const hop_directory *directory,
                                       hop_transaction *transaction);

/* A client's destination never has, since its number is used again. */
static inline bool hop_directory_has_own_schema(const hop_queue *queue) {
    return hop_queue_record_of(queue)->retired && !hop_queue_record_of(queue)->is_of_client;
}

/* The protobuf descriptors of the module's destinations, and those that hold for one of them. */
void hop_directory_set_schema(hop_transaction *transaction, hop_bytes descriptor_set);
HOP_MUST_USE bool hop_directory_present_schema(hop_transaction *transaction,
                                               hop_bytes *descriptor_set);
hop_bytes hop_directory_schema_of(const hop_queue *queue, hop_transaction *transaction);

/* The steps that end a transaction, as queue.h describes them, for every queue. */
void hop_directory_save(const hop_directory *directory, hop_transaction *transaction);
void hop_directory_end_transaction(const hop_directory *directory, bool is_committed);
