/* The messages of a backout queue, while an operator works on them. A broker shows a message only
 * by delivering it, so the binding fetches them and leaves them unacknowledged. A few seconds after
 * the last request it lets go, and they are the broker's again.
 *
 * Each time that the shelf is filled from empty is an *opening*. Each new search asks for a
 * *round*, which adds what has come since. A zeroed shelf is closed. */
#pragma once

#include "runtime/base/bounds.h"
#include "runtime/engine/broker/arrival.h"

#define HOP_SHELF_MAX_COUNT 10000
#define HOP_SHELF_MAX_SIZE (64 * HOP_MIB)

typedef struct hop_shelf hop_shelf;
struct hop_shelf {
    hop_arrival **items; /* By the time at which they were backed out, and then by id. */
    size_t count;
    bool has_more;   /* The queue has more than a shelf holds. */
    bool is_counted; /* The broker has counted the rest since the last round. */
    hop_arrivals removed;
    bool is_changed; /* In the open turn. */

    bool is_open;
    uint64_t opening;
    uint64_t asked_round;
    uint64_t filled_round;
    uint64_t failed_round;
    hop_error failure;
    uint64_t used_tick;
};

/* ---- For the binding */

typedef struct {
    uint64_t
        opening; /* With another number, or a round of 0, it is to let go of all that it has. */
    uint64_t round;
} hop_shelf_wishes;

hop_shelf_wishes hop_shelf_wishes_of(const hop_shelf *shelf);

/* Takes all that a round has fetched. */
void hop_shelf_fill(hop_shelf *shelf, hop_shelf_wishes served, hop_arrivals *fetched,
                    bool has_more);

/* The binding has lost all of that opening. */
void hop_shelf_fail(hop_shelf *shelf, uint64_t opening, const char *cause);

/* Those that have left the queue for good, for the binding to take and acknowledge. */
hop_arrivals *hop_shelf_removed(hop_shelf *shelf);

/* ---- For a search */

typedef enum { HOP_SHELF_FILLING, HOP_SHELF_READY, HOP_SHELF_FAILED } hop_shelf_state;

/* `*round` starts as 0, and stays with the search. */
hop_shelf_state hop_shelf_use(hop_shelf *shelf, uint64_t *round, uint64_t tick);

/* The first that is not before this time and id number, or NULL. */
hop_arrival *hop_shelf_seek(const hop_shelf *shelf, int64_t backed_out_ms, uint64_t id_number);

/* It leaves the backout queue if the turn commits. */
void hop_shelf_remove(hop_shelf *shelf, hop_arrival *arrival);

/* ---- For the inlet */

/* How many messages the backout queue has, if the broker has lately counted `ready_count`. That
 * leaves out what was on the shelf then. */
static inline uint64_t hop_shelf_total(const hop_shelf *shelf, uint64_t ready_count) {
    if (shelf->filled_round == 0)
        return ready_count;
    return shelf->count + (shelf->is_counted ? ready_count : 0);
}

void hop_shelf_conclude(hop_shelf *shelf, uint64_t tick);
void hop_shelf_undo(hop_shelf *shelf);
uint64_t hop_shelf_next_tick(const hop_shelf *shelf);
void hop_shelf_free(hop_shelf *shelf);
