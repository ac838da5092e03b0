/* A handler that adds one row to an enlisted database. two_phase.c does the same without twohop. */
#include "tests/bench/tally.h"
#include "workload.hop.h"

#include <twohop/postgres.h>

static hop_status add_row(hop_ctx *ctx, const Workload__Parcel *parcel) {
    PGconn *connection = NULL;
    HOP_TRY(hop_postgres(ctx, "rows", &connection));
    label own = label_read(hop_bytes_at(parcel->body.data, parcel->body.len));
    const char *number = hop_sprintf(ctx, "%llu", (unsigned long long)own.number);
    PQclear(
        PQexecParams(connection, "insert into rows values ($1)", 1, NULL, &number, NULL, NULL, 0));
    return HOP_OK;
}

HOP_COMPONENT(first, .service = WORKLOAD_STAGE_SERVICE(.take = add_row));
