/* Making a sound store of a damaged one, as part of a copy.
 *
 * The engine deals with a damaged value by itself. A damaged key is worse: it misleads searches, so
 * sound messages near it can no longer be found. A copy puts every key in order again, mends a key
 * with one wrong bit, and brings the destinations' counts into line with what was copied. */
#pragma once

#include "runtime/store/store.h"

/* What has been copied of one destination. */
typedef struct hop_salvaged_queue hop_salvaged_queue;

/* A zeroed one has seen nothing. */
typedef struct {
    hop_arena arena;
    hop_salvaged_queue *queues;
    size_t queue_count;
    hop_entry *damaged;
    size_t damaged_count;
} hop_salvage;

/* Is shown each entry of the source, and returns whether to copy it. A damaged one is held back,
 * and has to last until hop_salvage_finish. */
bool hop_salvage_screen(hop_salvage *salvage, hop_entry entry);

/* In the last transaction of the copy. */
void hop_salvage_finish(hop_salvage *salvage, hop_transaction *target);

void hop_salvage_free(hop_salvage *salvage);
