/* The destinations and messages that a store holds, found by reading its records directly. */
#pragma once

#include "runtime/assembly/assembly.h"
#include "tests/sim/census.h"
#include "twohop/store.pb-c.h"

typedef Twohop__Store__Destination sim_place;

/* What a message is to the letter whose tag it has. */
typedef enum { SIM_ITSELF, SIM_ITS_REPORT, SIM_ITS_REPLY } sim_role;

typedef struct {
    sim_tag tag;
    sim_role role;
    uint64_t id;
    uint32_t id_run;
    uint32_t place; /* Of a failed event, where it failed. */
    bool is_failed_event;
    bool is_queued; /* Or else it is scheduled, failed, or has left for good with a delivery. */
    bool is_doomed;
    bool has_left;
    uint64_t position;
    uint64_t attempts;
    const char *origin; /* Where and why it was last undeliverable, or NULL. */
    const char *reason;
    bool is_claimed; /* The ledger knows what it is. */
} sim_find;

typedef struct {
    hop_arena arena;
    const hop_assembly *assembly; /* Under which it was committed. */
    const sim_place **places;     /* By number, from 1. */
    size_t place_count;
    sim_find *finds;
    size_t find_count;
    size_t remnant_count; /* Payloads, index entries and closed events. */
    size_t expiring_count;
    size_t expiry_entry_count;
} sim_survey;

/* Replaces all that `self` holds. A zeroed one is empty. */
void survey_take(sim_survey *self, hop_store *store, const hop_assembly *assembly);

/* Sets all but `id`, `place` and `attempts`, as for a message that is stored no more. */
sim_find survey_identify(hop_bytes headers, hop_bytes payload, hop_arena *arena);

static inline const sim_place *survey_place(const sim_survey *self, uint32_t number) {
    return self->places[number - 1];
}

/* Each returns a number, or 0 if there is no such place, or it has been removed. */
uint32_t survey_named(const sim_survey *self, const char *name);
uint32_t survey_heir(const sim_survey *self, uint32_t number); /* Itself, unless it is renamed. */

/* What the descriptor says of it. Returns NULL for a client's, and for one that is retired. */
const hop_destination_model *survey_model(const sim_survey *self, uint32_t number);
