/* A module's schema in the database. It has two tables: `records`, with the store's entries, and
 * `control`, whose one row says who may write them. Their layout is part of the stored format. */
#pragma once

#include "runtime/store/postgres/connection.h"

typedef struct {
    char text[64];
} hop_schema_name;

/* "twohop_" and the module's name. One that is too long for PostgreSQL ends with a hash instead. */
hop_schema_name hop_postgres_schema_name(const char *module);

/* Opens the connection, checks that its schema has the tables and that its user may work on them,
 * and prepares their statements. If the tables are missing it makes them, with `first_state`, or
 * fails with HOP_CONFLICT if that is NULL. After a failure the connection is closed. */
HOP_MUST_USE bool hop_postgres_enter(hop_postgres_connection *connection, const char *first_state,
                                     hop_error *error);
