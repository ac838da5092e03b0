/* What the engine knows of a client's session while that is connected. It lives in memory alone:
 * the messages that are out under it stay in their queues, so a crash only repeats them.
 * proto/twohop/wire.proto explains steps, deliveries and their numbers. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/id.h"
#include "twohop/wire.pb-c.h"
#include "twohop/worker.pb-c.h"

#define HOP_MAX_SESSIONS 1024
#define HOP_LEASE_SILENCE_MS 5000

/* The way to a client. A reply may be lost on it. */
typedef struct {
    void (*send)(void *self, hop_bytes peer, const Twohop__Wire__Reply *reply);
    void *self;
    hop_bytes peer;
} hop_outlet;

static inline void hop_outlet_send(hop_outlet outlet, const Twohop__Wire__Reply *reply) {
    outlet.send(outlet.self, outlet.peer, reply);
}

typedef enum {
    HOP_LEASE_LASTS,
    HOP_LEASE_CLOSED,  /* By the client, which has said what it had received. */
    HOP_LEASE_SILENT,  /* The client has died, or hangs. */
    HOP_LEASE_BROKEN,  /* By a lost frame or a stop, and so through no fault of a message. */
    HOP_LEASE_OVERDUE, /* It works for an XA branch that has timed out. */
    HOP_LEASE_UNDONE,  /* Or for one that somebody else has rolled back. */
} hop_lease_state;

/* Deliveries, as the protocol counts them. */
typedef struct {
    uint64_t count;
    uint64_t size;
} hop_flow;

typedef struct hop_lease hop_lease;
struct hop_lease {
    hop_lease *next;
    uint64_t id; /* Never 0. */
    hop_id producer;
    hop_lease_state state;
    bool never_acknowledges;
    hop_outlet outlet;

    uint64_t step_count;
    uint64_t heard_tick;
    uint64_t refresh_tick; /* When its producer has to be kept from being forgotten. */
    uint64_t received_through;
    hop_flow allowed;
    hop_flow sent;
    uint64_t out_count; /* Of the dispatches. */

    /* What the turn with this number is going to send. */
    uint64_t planned_in_turn;
    hop_flow planned;
    Twohop__Wire__Deliveries *frame; /* While it does. */

    uint8_t peer[];
};

/* It copies the outlet's peer. Release it with free(). */
HOP_NEVER_NULL hop_lease *hop_lease_new(uint64_t id, hop_id producer, hop_outlet outlet);

/* Returns NULL unless the list has one with `id` that lasts. */
hop_lease *hop_lease_find(hop_lease *first, uint64_t id);

/* Takes in what every step tells. A gap breaks the lease, and so does a new connection. */
void hop_lease_hear(hop_lease *lease, const Twohop__Wire__Step *step, hop_bytes peer,
                    uint64_t tick);

bool hop_lease_has_room(const hop_lease *lease, uint64_t turn_number);

/* Returns the number that the delivery will have, if the turn commits. */
uint64_t hop_lease_plan(hop_lease *lease, uint64_t turn_number, size_t size);

/* What has become of an unacknowledged delivery of a lease that has ended. */
Twohop__Worker__Outcome__Result hop_lease_verdict(const hop_lease *lease, uint64_t number);
