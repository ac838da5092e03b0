/* What the store holds after a commit, read from its records. */
#pragma once

#include "runtime/store/store.h"
#include "tests/sim/instances/roster.h"
#include "twohop/store.pb-c.h"

typedef struct {
    sim_fate fate; /* SIM_UNSENT if the message is nowhere. */
    const Twohop__Store__Message *message;
    uint64_t place; /* The number of its destination, or of the instance that keeps it. */
    uint64_t position;
    Twohop__Reason reason; /* Of an event. */
} sim_whereabouts;

typedef struct {
    const char *key;
    const Twohop__Store__Instance *record;
    hop_bytes state;
} sim_stocked_instance;

typedef struct {
    hop_arena arena;
    sim_whereabouts *whereabouts; /* By tag. */
    size_t item_count;
    sim_stocked_instance *instances; /* Oldest first. */
    size_t instance_count;
    size_t record_count; /* Of all that belongs to messages and instances. */
} sim_stock;

/* Also tells the roster's items their ids. */
void stock_take(sim_stock *self, hop_store *store, sim_roster *roster);

static inline sim_whereabouts stock_whereabouts(const sim_stock *self, const sim_item *item) {
    return item->tag < self->item_count ? self->whereabouts[item->tag] : (sim_whereabouts){0};
}

/* Returns the item of the tag 0 if it is none. */
sim_item *stock_identify(const sim_roster *roster, uint64_t id_number, hop_bytes payload,
                         hop_arena *arena);
