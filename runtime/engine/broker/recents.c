#include "runtime/engine/broker/recents.h"

#include "runtime/base/memory.h"

#include <stdlib.h>

/* The high half of a real imprint is odd. That of a free place is 0. */
static const hop_imprint forgotten = {.high = 2};

static size_t capacity_of(const hop_recents *recents) {
    return 2 * recents->window + 1;
}

/* Where the imprint is, or else the free place where it would go. */
static hop_imprint *place_of(const hop_recents *recents, size_t table, hop_imprint imprint) {
    hop_imprint *places = recents->tables[table];
    size_t index = imprint.low % capacity_of(recents);
    while (places[index].high != 0 &&
           (places[index].high != imprint.high || places[index].low != imprint.low))
        index = index + 1 == capacity_of(recents) ? 0 : index + 1;
    return &places[index];
}

static bool is_in(const hop_recents *recents, size_t table, hop_imprint imprint) {
    return recents->tables[table] != NULL && place_of(recents, table, imprint)->high != 0;
}

bool hop_recents_have(const hop_recents *recents, hop_imprint imprint) {
    return is_in(recents, 0, imprint) || is_in(recents, 1, imprint);
}

void hop_recents_add(hop_recents *recents, hop_imprint imprint) {
    if (recents->tables[0] == NULL || recents->count == recents->window) {
        free(recents->tables[1]);
        recents->tables[1] = recents->tables[0];
        recents->tables[0] = hop_allocate(capacity_of(recents), sizeof(hop_imprint));
        recents->count = 0;
    }
    hop_imprint *place = place_of(recents, 0, imprint);
    recents->count += place->high == 0;
    *place = imprint;
}

void hop_recents_forget(hop_recents *recents, hop_imprint imprint) {
    for (size_t table = 0; table < HOP_COUNT(recents->tables); table++)
        if (is_in(recents, table, imprint))
            *place_of(recents, table, imprint) = forgotten;
}

void hop_recents_free(hop_recents *recents) {
    free(recents->tables[0]);
    free(recents->tables[1]);
}
