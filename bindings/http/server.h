/* The HTTP binding of a module's exports: libmicrohttpd, on the engine's loop. */
#pragma once

#include "runtime/engine/engine.h"
#include "runtime/host/binding.h"

/* Listens on the descriptor's address. */
HOP_MUST_USE bool hop_http_listen(hop_engine *engine, const hop_assembly *assembly,
                                  hop_bindings *bindings, hop_error *error);
