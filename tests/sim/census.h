/* Every message that a store holds, found by reading its records directly. */
#pragma once

#include "runtime/base/delivery.h"
#include "runtime/base/id.h"
#include "runtime/store/key.h"
#include "runtime/store/store.h"

/* The simulator's own name for a message, which it carries in its payload; a callback, in its
 * context. 0 is none. The copy that a link makes has the tag after that of its original. */
typedef uint32_t sim_tag;

/* The imports, in the order in which they take over from each other. */
typedef enum { SIM_NO_OUTLET, SIM_LINK, SIM_WEB, SIM_SPARE } sim_outlet;

typedef struct {
    sim_tag tag; /* 0 if the payload is lost. */
    hop_id id;
    hop_store_key key;
    const char *destination;
    sim_outlet outlet;
    bool is_failed_event;
    uint64_t attempts;
    int reason;        /* Of a failed event. */
    const char *error; /* Of its last attempt, or "". */
    size_t padding_size;
} sim_sighting;

typedef struct {
    sim_sighting *sightings;
    size_t count;
    size_t remnant_count; /* Payloads, index entries and closed events. */
} sim_census;

sim_census sim_take_census(hop_store *store, hop_arena *arena);

/* 0 unless `payload` is a job of the simulator. */
sim_tag sim_tag_of(hop_bytes payload, hop_arena *arena);
sim_tag sim_tag_of_delivery(const hop_delivery *delivery, sim_outlet outlet, hop_arena *arena);
