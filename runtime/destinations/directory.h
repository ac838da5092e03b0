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

/* Returns NULL if no destination has `name`. One that was renamed has given its name up. */
hop_queue *hop_directory_find(const hop_directory *directory, const char *name);

/* The destination that an operator means by `name`, which may leave out a prefix such as
 * "component." if only one has the rest. It is not retired. Else NULL, with HOP_INVALID. */
HOP_MUST_USE hop_queue *hop_directory_choose(const hop_directory *directory, const char *name,
                                             hop_error *error);

/* If the transaction then fails, the directory can only be freed. */
HOP_NEVER_NULL hop_queue *hop_directory_add(hop_directory *directory, const char *name);

/* The destination that has, or through renaming has inherited, `number`. NULL if there is none. */
hop_queue *hop_directory_resolve(const hop_directory *directory, uint32_t number);

/* Retires `queue` together with the present schema, so that its events can still be read. */
void hop_directory_retire(hop_queue *queue, hop_transaction *transaction);

/* The protobuf descriptors of the module's destinations, and those that hold for one of them. */
void hop_directory_set_schema(hop_transaction *transaction, hop_bytes descriptor_set);
hop_bytes hop_directory_schema_of(const hop_queue *queue, hop_transaction *transaction);

/* The steps that end a transaction, as queue.h describes them, for every queue. */
void hop_directory_save(const hop_directory *directory, hop_transaction *transaction);
void hop_directory_end_transaction(const hop_directory *directory, bool is_committed);
