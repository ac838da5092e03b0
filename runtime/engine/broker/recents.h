/* The imprints of the messages that an inlet has lately taken or still has in hand. It is only in
 * memory, so that asking costs no read. A zeroed set has to get its `window`. */
#pragma once

#include "runtime/destinations/sightings.h"

typedef struct {
    size_t window;          /* At least so many of the latest are kept. */
    hop_imprint *tables[2]; /* The first is being filled. When it is full, the second goes. */
    size_t count;           /* Of the first. */
} hop_recents;

bool hop_recents_have(const hop_recents *recents, hop_imprint imprint);
void hop_recents_add(hop_recents *recents, hop_imprint imprint);
void hop_recents_forget(hop_recents *recents, hop_imprint imprint);
void hop_recents_free(hop_recents *recents);
