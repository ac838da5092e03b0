/* The way to the admin service of an engine on another machine, through its console. */
#pragma once

#include "bindings/cli/fleet/address.h"
#include "bindings/console/admin_route.h"
#include "twohop/admin.pb-c.h"

/* It keeps the connections of the routes that share it. */
typedef struct hop_connector hop_connector;

HOP_MUST_USE hop_connector *hop_connector_open(hop_error *error);
/* Takes NULL too. */
void hop_connector_close(hop_connector *connector);

typedef struct hop_route {
    hop_connector *connector;
    hop_engine_address address;
    const char *token;
    const char *ca_file; /* NULL for the system's authorities. */
    uint64_t timeout_ms; /* Of one exchange. */
    /* Of the engine that has answered. Until it is emptied again, no other is served by it. */
    char mark[HOP_ENGINE_MARK_LENGTH + 1];
} hop_route;

/* One request, and what came of it. The error does not name the engine. Its code is
 *   HOP_INVALID          if the admin service refused the request,
 *   HOP_UNREACHABLE      if nothing answered, and nothing was done,
 *   HOP_OUTCOME_UNKNOWN  if a change has left, and no clear answer came,
 *   HOP_CONFLICT         for all else: the token, the certificate, a server that is no console. */
typedef struct {
    hop_route *route;
    const Twohop__Admin__Request *request;
    bool changes_nothing;
    hop_arena *arena;

    const Twohop__Admin__Response *response; /* In `arena`; or NULL, with `error`. */
    hop_error error;
} hop_exchange;

/* Carries them all out at the same time. Their routes share a connector. */
void hop_exchanges_run(hop_exchange *exchanges, size_t count);
