/* The binding through which the engine commits and recovers its handlers' branches. */
#pragma once

#include "runtime/engine/engine.h"
#include "runtime/host/binding.h"

/* Refuses a server that allows no prepared transactions. One that cannot be reached is an outage
 * like any other, and passes once the connection has timed out. */
HOP_MUST_USE bool hop_postgres_check_database(const hop_database_model *database, hop_error *error);

/* Adds it, if the module has databases. It waits for no server. */
HOP_MUST_USE bool hop_postgres_open_databases(hop_engine *engine, const hop_assembly *assembly,
                                              hop_bindings *bindings, hop_error *error);
