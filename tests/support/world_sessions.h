/* A client's session with a world, frame by frame. Each call that asks the engine takes one turn.
 */
#pragma once

#include "runtime/schema/terms.h"
#include "tests/support/world.h"

typedef Twohop__Wire__Deliveries__Delivery session_delivery;

typedef struct {
    world *world;
    char *producer;
    uint64_t lease;
    uint64_t step_count;
    uint64_t allowed_through; /* It starts with no limit. */
    const Twohop__Wire__Reply *reply;

    session_delivery **deliveries; /* All of its lease. */
    size_t delivery_count;
    size_t received_count;
    size_t settled_count;
} session;

HOP_NEVER_NULL session *session_open(world *module);
/* Begins a new lease, and returns how far the session has committed. */
uint64_t session_attach(session *self);

/* Fills in what every step has, and returns the reply. */
const Twohop__Wire__Reply *session_step(session *self, Twohop__Wire__Step step);

/* Each returns the refusal, or "". */
const char *session_subscribe(session *self, const char *source, const char *filter,
                              const char *durable_name);
const char *session_unsubscribe(session *self, const char *durable_name);

/* Runs the world, and receives all that has come, as "LABEL#ATTEMPT", with a star if it is
 * redelivered. */
const char *session_receive(session *self);

/* Each settles all that has been received. */
void session_acknowledge(session *self);
void session_roll_back(session *self);
void session_close(session *self);

/* Consumes all that `source` has, in a session of its own, and returns the labels. */
const char *world_consume(world *module, const char *source);
/* The same for a source that has to have one message. */
HOP_NEVER_NULL const session_delivery *world_consume_one(world *module, const char *source);

/* Its header, or "". */
const char *header_of(const session_delivery *delivery, const char *name);

/* Sends a best-effort message. It takes no turn. */
const Twohop__Wire__Reply *world_offer(world *module, Twohop__Wire__Message *message);

/* A Job for an entrance, with terms that say nothing yet. */
HOP_NEVER_NULL Twohop__Wire__Message *job_for(const char *entrance, const char *label,
                                              const char *script);
