/* Carries the frames of a module's links (runtime/engine/forwarder.h) over ZeroMQ. */
#pragma once

#include "runtime/engine/engine.h"
#include "runtime/host/binding.h"

/* Adds a binding for each import that has `zmq`. They connect in the background. */
HOP_MUST_USE bool hop_zmq_open_links(hop_engine *engine, const hop_assembly *assembly,
                                     hop_bindings *bindings, hop_error *error);
