/* The sockets to an engine and its standbys, and the choice of the one that requests go to.
 *
 * A standby does not listen, so an endpoint that begins to take connections has taken over. But the
 * engine that it has replaced may keep its connections: frozen, or cut off from its database. So
 * an engine is also left when it serves nothing while another listens. */
#pragma once

#include "runtime/base/attributes.h"
#include "runtime/base/bounds.h"

#include <stdbool.h>

typedef struct {
    const char *endpoint;
    void *socket;     /* It is writable only while it is connected. */
    uint64_t left_ms; /* When it was left, or 0 if it has been seen down since. */
} hop_route;

/* Start it zeroed, and add to `items`. The sockets are the caller's to close. */
typedef struct {
    hop_route items[HOP_MAX_ENDPOINTS];
    size_t count;
    size_t current;
    uint64_t served_ms;   /* When the current one last served a request, or was chosen. */
    uint64_t unserved_ms; /* When it was first asked after that, or 0. */
} hop_routes;

static inline void *hop_routes_socket(const hop_routes *routes) {
    return routes->items[routes->current].socket;
}

/* Chooses the socket for a request. Returns false if none is connected within `wait_ms`. */
HOP_MUST_USE bool hop_routes_choose(hop_routes *routes, uint64_t wait_ms);

/* For a reply that does not say to come back later. */
void hop_routes_note_service(hop_routes *routes);
