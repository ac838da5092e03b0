/* What the engine and its workers both need of a database that handlers enlist. */
#pragma once

#include "runtime/store/postgres/dial.h"

/* Connects, and gives the server's max_prepared_transactions. Fails with HOP_INVALID if that is 0,
 * and else with HOP_UNREACHABLE. */
HOP_MUST_USE PGconn *hop_server_connect(const hop_database_url *url, uint64_t *prepared_limit,
                                        hop_error *error);

/* The SQLSTATE of a result, which may be NULL; or "". */
const char *hop_server_state(const PGresult *result);

/* Why a statement has failed. The detail is left out, as it may quote a row. */
hop_postgres_reason hop_server_reason(const PGconn *connection, const PGresult *failure);
