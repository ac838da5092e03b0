/* Moves money between accounts. The rows, the receipt and the end of the message commit together,
 * so nothing here asks whether the transfer has been seen before. */
#include "ledger.hop.h"

#include <inttypes.h>
#include <stdlib.h>
#include <twohop/postgres.h>

static const ledger_receipts_ref receipts = LEDGER_RECEIPTS_REF("receipts");

/* In the order of their names, so that no two transfers wait for each other. */
static const char lock_accounts[] =
    "select from accounts where name in ($1, $2) order by name for update";

static const char move_money[] =
    "with moved as ("
    "  update accounts set cents = cents + case name when $1 then -$3::bigint else $3 end"
    "  where name in ($1, $2) and (select cents from accounts where name = $1) >= $3"
    "  returning name"
    ") insert into entries select $4, $1, $2, $3 from moved where name = $1";

static hop_status run(hop_ctx *ctx, const char *statement, int value_count,
                      const char *const *values, long *row_count) {
    PGconn *bank = NULL;
    HOP_TRY(hop_postgres(ctx, "bank", &bank));
    PGresult *result = PQexecParams(bank, statement, value_count, NULL, values, NULL, NULL, 0);
    ExecStatusType status = PQresultStatus(result);
    *row_count = strtol(PQcmdTuples(result), NULL, 10);
    PQclear(result);
    return status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK
               ? HOP_OK
               : hop_fail(ctx, "%s", PQerrorMessage(bank));
}

static hop_status post(hop_ctx *ctx, const Ledger__Transfer *transfer) {
    const char *values[] = {transfer->payer, transfer->payee,
                            hop_sprintf(ctx, "%" PRIu32, transfer->cents), transfer->id};
    long account_count = 0;
    HOP_TRY(run(ctx, lock_accounts, 2, values, &account_count));
    if (account_count != 2)
        return hop_reject(ctx, "%s and %s are not two accounts", transfer->payer, transfer->payee);

    long entry_count = 0;
    HOP_TRY(run(ctx, move_money, 4, values, &entry_count));

    Ledger__Receipt receipt = LEDGER__RECEIPT__INIT;
    receipt.id = transfer->id;
    receipt.is_paid = entry_count == 1;
    return ledger_receipts_issue(ctx, &receipts, &receipt);
}

HOP_COMPONENT(teller, .service = LEDGER_TRANSFERS_SERVICE(.post = post),
              .references = HOP_REFERENCES(&receipts.base));
