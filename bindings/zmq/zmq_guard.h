/* CURVE for a listening socket. By itself it would admit any client that knows the server's public
 * key, so the guard answers ZeroMQ's question about each one (ZAP) from the allow list. */
#pragma once

#include "runtime/assembly/assembly.h"
#include "runtime/base/log.h"
#include "runtime/host/binding.h"

typedef struct hop_zmq_guard hop_zmq_guard;

/* The guard joins `bindings`, but is closed by whoever ends the `context`, just before. It borrows
 * `listen`. */
HOP_NEVER_NULL hop_zmq_guard *hop_zmq_guard_open(void *context, const hop_listen_model *listen,
                                                 hop_logger logger, hop_bindings *bindings);
void hop_zmq_guard_close(hop_zmq_guard *guard);

/* For a socket of that context, before it is bound. On failure errno says why. */
HOP_MUST_USE bool hop_zmq_guard_protect(const hop_zmq_guard *guard, void *socket);
