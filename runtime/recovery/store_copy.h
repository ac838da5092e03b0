/* Copying a whole store into an empty one, for a backup or out of one. */
#pragma once

#include "runtime/store/store.h"

typedef struct {
    hop_store *from;
    hop_store *to;

    /* The module has lived on since the copy was taken. So a restored store flags every message as
     * redelivered, and forgets its producers, which then learn that their outcome is unknown. Its
     * links get new ids, since the numbers that would come next have been used. */
    bool is_restoring;
    bool is_salvaging; /* See salvage.h. */

    /* Asked before each part is written, with its size. It may end the copy with an error. */
    bool (*may_write)(void *self, uint64_t size, hop_error *error);
    void *self;
} hop_copy_order;

/* Copies `from` as it is at one moment, damaged records too, and counts the records. `to` is
 * written in bounded transactions, so after a failure it holds only a part. */
HOP_MUST_USE bool hop_store_copy(hop_copy_order order, uint64_t *record_count, hop_error *error);

/* Reads both through, and fails unless they have the same entries, byte for byte. */
HOP_MUST_USE bool hop_store_compare(hop_store *original, hop_store *copy, hop_error *error);
