/* The exports that read a broker's queue. */
#pragma once

#include "runtime/engine/engine.h"
#include "runtime/host/binding.h"

/* Adds a binding for each. None waits for its broker, which need not be there yet. */
HOP_MUST_USE bool hop_amqp_open_exports(hop_engine *engine, const hop_assembly *assembly,
                                        hop_bindings *bindings, hop_error *error);
