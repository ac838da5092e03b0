/* CURVE for a listening socket. By itself it would admit any client that knows the server's public
 * key, so the guard answers ZeroMQ's question about each one (ZAP) from the allow list. */
#pragma once

#include "runtime/assembly/assembly.h"
#include "runtime/base/log.h"
#include "runtime/host/binding.h"

typedef struct hop_zmq_guard hop_zmq_guard;

/* The guard joins `bindings`, which own it. It borrows `listen`. */
HOP_MUST_USE const hop_zmq_guard *hop_zmq_guard_open(const hop_listen_model *listen,
                                                     hop_logger logger, hop_bindings *bindings,
                                                     hop_error *error);

/* Returns a socket that is to be closed before the guard; or NULL, with errno. */
void *hop_zmq_guarded_socket(const hop_zmq_guard *guard, int type);
