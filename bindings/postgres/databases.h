/* The binding through which the engine commits and recovers its handlers' branches. */
#pragma once

#include "runtime/engine/engine.h"
#include "runtime/host/binding.h"

/* Fails as the next would, before anything has been deployed. */
HOP_MUST_USE bool hop_postgres_check_databases(const hop_assembly *assembly, hop_error *error);

/* Adds it, if the module has databases. It refuses a server that allows no prepared transactions.
 * One that cannot be reached is an outage like any other. */
HOP_MUST_USE bool hop_postgres_open_databases(hop_engine *engine, const hop_assembly *assembly,
                                              hop_bindings *bindings, hop_error *error);
