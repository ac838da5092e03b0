/* What is remembered of messages that a broker may deliver again. A broker has no sequence numbers,
 * so a message is known by its imprint: a hash, which is as good as random.
 *
 * An index on those would slow every turn down. So a turn only adds a page to its destination's
 * journal, whose keys ascend and whose oldest pages fall off. Only when a connection has ended, and
 * acknowledgements may be lost, do its entries become *sightings*, which can be looked up. */
#pragma once

#include "runtime/destinations/queue.h"

typedef struct {
    uint64_t high;
    uint64_t low;
} hop_imprint;

/* Stands in for the imprint of a message that has no id at the broker, and so cannot be told
 * from its equals. It is never looked up. */
static inline hop_imprint hop_imprint_of_unknown(uint64_t id_number) {
    return (hop_imprint){.low = id_number};
}

typedef Twohop__Store__Sighting hop_sighting;
#define HOP_SIGHTING(name) TWOHOP__STORE__SIGHTING__KIND__##name

/* Returns NULL if there is none. */
hop_sighting *hop_sighting_find(hop_transaction *transaction, hop_imprint imprint);
void hop_sighting_save(hop_transaction *transaction, hop_imprint imprint,
                       const hop_sighting *sighting);
void hop_sighting_forget(hop_transaction *transaction, hop_imprint imprint);

typedef struct {
    uint64_t now_tick;
    uint64_t start_tick;   /* Of this run. */
    uint64_t passed_tick;  /* All that the brokers' queues had then has since left them. */
    uint64_t cleared_tick; /* The same for their backout queues. */
} hop_sighting_times;

/* Forgets, in a bounded step from `*from` on, those that can no longer matter. Returns false at the
 * end. */
bool hop_sightings_sweep(hop_transaction *transaction, hop_imprint *from, hop_sighting_times times);

/* The page of the open transaction. A zeroed one is empty. */
typedef struct {
    uint64_t *numbers;
    size_t count;
} hop_journal_page;

/* A message has been given an id, of this run, and is about to leave for a handler. */
void hop_journal_note_begun(hop_journal_page *page, hop_imprint imprint, uint64_t id_number,
                            hop_arena *arena);
/* It has ended, or is in the store, and so is not to be taken again. */
void hop_journal_note_taken(hop_journal_page *page, hop_imprint imprint, hop_arena *arena);

/* Adds the page, and empties it. The journal keeps at least the last `window` entries. */
void hop_journal_write(hop_queue *queue, hop_transaction *transaction, hop_journal_page *page,
                       uint32_t run, uint64_t window);

/* Makes sightings of the entries that have come since the last time. */
void hop_journal_index(hop_queue *queue, hop_transaction *transaction, uint64_t tick);

/* The imprints of all that it says has been taken, the oldest first. */
const hop_imprint *hop_journal_list_taken(const hop_queue *queue, hop_transaction *transaction,
                                          size_t *count);

/* For a destination that no longer reads a broker: indexes it, and removes it. */
void hop_journal_close(hop_queue *queue, hop_transaction *transaction, uint64_t tick);
