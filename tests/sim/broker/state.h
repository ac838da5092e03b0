/* The scenario of a broker. A handler's effect is a message with the same tag, on a queue that
 * nobody reads. So whatever becomes of a tag, the store is to have it once, if the broker has let
 * it go. */
#pragma once

#include "runtime/engine/broker/inlet.h"
#include "runtime/engine/broker/shelf.h"
#include "tests/sim/state.h"

#define SIM_MOST_TAGS 100

typedef struct {
    bool has_id;
    bool is_misnamed;
    bool has_twin;      /* Its producer has published it twice. */
    bool may_be_double; /* Nothing is promised for it but that it is not lost. */
    size_t backout_count;
    size_t stored_count; /* As of the last commit. */
    hop_id id;           /* Under which it has run, or zero. */
} sim_publication;

typedef enum {
    SIM_ON_QUEUE,
    SIM_DELIVERED,
    SIM_BACKED_OUT,
    SIM_ON_SHELF,
    SIM_SETTLED
} sim_whereabouts;

/* One message at the broker. */
typedef struct {
    sim_tag tag;
    sim_whereabouts place;
    bool is_redelivered;
    uint64_t rank; /* In its queue. */
    hop_bytes origin;
} sim_copy;

struct sim_broker {
    sim_publication publications[SIM_MOST_TAGS + 1];
    sim_tag last_tag;
    sim_copy *copies; /* A delivery's tag is the index of its copy. */
    size_t copy_count;
    uint64_t last_rank;

    uint64_t connection; /* 0 while there is none. */
    uint64_t last_connection;
    hop_shelf_wishes served;
    const char *export_name;

    hop_delivery *deliveries; /* Those that the workers have. */
    size_t delivery_count;
    Twohop__Admin__Selection *selection; /* Of the operator's move, if that is to go on. */
    bool is_moving;
};

const hop_destination_model *sim_broker_export(const simulation *self);
hop_inlet *sim_broker_inlet(const simulation *self);

/* queue.c */
size_t sim_copies_at(const simulation *self, sim_whereabouts place);
void sim_publish(simulation *self);
void sim_reconnect(simulation *self);
void sim_deliver_from_broker(simulation *self);
void sim_hear_fates(simulation *self);
void sim_count_messages(simulation *self);
/* The connection ends, and what it was to carry is lost. `sim_cut` tells the engine. */
void sim_requeue(simulation *self);
void sim_cut(simulation *self);
hop_arrival *sim_arrival_of(simulation *self, size_t index, uint64_t connection);
void sim_let_go(simulation *self, sim_copy *copy);

/* handlers.c */
hop_consumer sim_broker_workers_start(simulation *self);
void sim_broker_workers_stop(simulation *self);
void sim_broker_work(simulation *self);

/* recovery.c */
void sim_serve_shelf(simulation *self);
void sim_empty_shelf(simulation *self);
void sim_lose_shelf(simulation *self);
void sim_recover(simulation *self);
