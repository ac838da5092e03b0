/* Database work that commits together with a handler's unit of work: once, or not at all.
 *
 *     PGconn *shop = NULL;
 *     HOP_TRY(hop_postgres(ctx, "shop", &shop));
 *     PGresult *result = PQexecParams(shop, "update ...", ...);
 *
 * The module links with libpq itself: find_package(PostgreSQL), and PostgreSQL::PostgreSQL. */
#pragma once

#include <libpq-fe.h>
#include <twohop/component.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Gives a connection to one of the descriptor's `databases`. It is in a transaction that all the
 * handlers of the unit of work share, and it lasts until this handler returns.
 *
 * The handler neither ends that transaction nor closes the connection. To go on after a statement
 * that fails, it rolls back to a savepoint of its own. */
HOP_PUBLIC HOP_MUST_USE hop_status hop_postgres(hop_ctx *ctx, const char *name,
                                                PGconn **connection);

#ifdef __cplusplus
}
#endif
