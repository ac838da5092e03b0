/* The ZeroMQ binding of a module's exports: a ROUTER socket that speaks proto/twohop/wire.proto. */
#pragma once

#include "runtime/engine/engine.h"
#include "runtime/host/binding.h"

/* Listens on the descriptor's TCP endpoint. It offers no admin call. */
HOP_MUST_USE bool hop_zmq_listen(hop_engine *engine, const hop_assembly *assembly,
                                 hop_logger logger, hop_bindings *bindings, hop_error *error);

/* Listens on the socket in the data directory, which only its owner can reach and which offers the
 * admin service too. The caller holds the directory's locks, and keeps `directory` open. */
HOP_MUST_USE bool hop_zmq_listen_locally(hop_engine *engine, const hop_assembly *assembly,
                                         int directory, hop_bindings *bindings, hop_error *error);
