/* A client's socket to an engine. It connects, and reconnects, in the background. A request or a
 * reply may be lost at a reconnection, but none overtakes another on one connection. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/error.h"
#include "twohop/wire.pb-c.h"

typedef struct hop_connection hop_connection;

/* The keys of CURVE, as text. Without it both are NULL or empty. */
typedef struct {
    const char *server_key;
    const char *secret_key;
} hop_keys;

/* `address` is an endpoint or a data directory, which need not exist yet. It may also be the
 * endpoints of an engine and its standbys, with commas between them. A send then goes to the one
 * that runs, and to change to it counts as a reconnection. */
HOP_MUST_USE hop_connection *hop_connection_open(const char *address, hop_keys keys,
                                                 hop_error *error);

/* Takes NULL. What has been sent gets a moment to leave. */
void hop_connection_close(hop_connection *connection);

/* A number for a request's tag, above any that it has given before. */
uint64_t hop_connection_new_tag(hop_connection *connection);

/* Returns false, and the request will never arrive, if no engine is connected within `wait_ms`. */
HOP_MUST_USE bool hop_connection_send(hop_connection *connection,
                                      const Twohop__Wire__Request *request, uint64_t wait_ms);

/* Returns the next reply, in `arena`, or NULL if none comes within `wait_ms`. */
const Twohop__Wire__Reply *hop_connection_receive(hop_connection *connection, hop_arena *arena,
                                                  uint64_t wait_ms);

/* For an event loop: the descriptor announces new replies, but not those that wait already. A send
 * may change it. */
int hop_connection_descriptor(const hop_connection *connection);
bool hop_connection_has_reply(const hop_connection *connection);

/* For a request that does no harm if it is repeated: tags it, and sends it until it is answered.
 * Sets HOP_INVALID if the engine refuses it, and HOP_UNREACHABLE after `timeout_ms`. */
HOP_MUST_USE const Twohop__Wire__Reply *hop_connection_ask(hop_connection *connection,
                                                           Twohop__Wire__Request *request,
                                                           uint64_t timeout_ms, hop_arena *arena,
                                                           hop_error *error);

/* Sets `code`, with a text that says that the engine has taken nothing for `timeout_ms`. `cause` is
 * what it last said, or "". With a cause, HOP_UNREACHABLE becomes HOP_CONFLICT. Returns false. */
bool hop_connection_explain_silence(const hop_connection *connection, hop_error_code code,
                                    uint64_t timeout_ms, const char *cause, hop_error *error);
