/* A server of libmicrohttpd on the engine's loop, as the exports and the console each have one. */
#pragma once

#include "bindings/http/connections.h"
#include "runtime/assembly/assembly.h"
#include "runtime/host/binding.h"

typedef struct {
    /* Its owner sets these. Each function gets `owner` first. */
    const char *key; /* Of the address, under `listen`. */
    const hop_address *address;
    const hop_listen_model *listen;
    unsigned most_connections;
    MHD_AccessHandlerCallback serve;
    MHD_RequestCompletedCallback end_request;
    bool (*follow)(void *owner, hop_engine *engine,
                   const hop_assembly *assembly); /* As a binding. */
    void (*release)(void *owner);                 /* Once the daemon has stopped. */
    void *owner;

    struct MHD_Daemon *library;
    hop_http_connections connections;
    bool has_resumed; /* Which wakes neither the descriptor nor the time-out. */
    bool is_closing;
} hop_http_daemon;

/* Listens, and joins `bindings`. On failure its owner is not released. */
HOP_MUST_USE bool hop_http_daemon_start(hop_http_daemon *daemon, hop_bindings *bindings,
                                        hop_error *error);

/* For a request that waits for the engine. Each has to be resumed before the daemon is closed. */
void hop_http_suspend(hop_http_daemon *daemon, struct MHD_Connection *connection);
void hop_http_resume(hop_http_daemon *daemon, struct MHD_Connection *connection);

/* Whether the value of an Authorization header brings this token. It takes the same time however
 * much of that is right. */
bool hop_http_bears(const char *authorization, const char *token);

/* A connection that is closed on an unread body is reset, and its client may then miss the
 * response. So the body of a request that is refused is read and thrown away, up to this size. */
#define HOP_MOST_DISCARDED_SIZE (8 * HOP_MIB)

/* Whether a refusal leaves before the body, which is too large for that or waits to be asked for.
 */
bool hop_http_refuses_at_once(struct MHD_Connection *connection);
