/* The console's server: its pages, the admin service as JSON for them, metrics, and health. */
#pragma once

#include "runtime/engine/engine.h"
#include "runtime/host/binding.h"

/* Listens on the descriptor's address. The tokens are those of the data directory. */
HOP_MUST_USE bool hop_console_listen(hop_engine *engine, const hop_assembly *assembly,
                                     const char *data_path, hop_bindings *bindings,
                                     hop_error *error);
