/* The commands for distributed transactions. */
#include "bindings/cli/commands/tables.h"

#define DECISION_HELP                                                                              \
    "  ID is as \"transactions list\" shows it, or the xid. The decision is audited. Unless the\n" \
    "  transaction manager has made the same, its other resources then disagree with this one.\n"  \
    "  --json              print the transaction as JSON\n"

const hop_command hop_transaction_commands[] = {
    {
        .name = "transactions list",
        .function = hop_command_transactions_list,
        .reach = HOP_REACH_ONE_ENGINE,
        .options = WITH(JSON),
        .usage = "",
        .summary = "List the XA branches, and the units of work that wait for a database",
        .details = JSON_HELP,
        .example = "twohop transactions list",
    },
    {
        .name = "transactions commit",
        .function = hop_command_transactions_commit,
        .reach = HOP_REACH_ONE_ENGINE,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON),
        .usage = "ID",
        .summary = "Commit a prepared XA branch without its transaction manager",
        .details = DECISION_HELP,
        .example = "twohop transactions commit xa-5f0c21aa17b3e04",
    },
    {
        .name = "transactions rollback",
        .function = hop_command_transactions_rollback,
        .reach = HOP_REACH_ONE_ENGINE,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON),
        .usage = "ID",
        .summary = "Roll an XA branch back without its transaction manager",
        .details = DECISION_HELP,
        .example = "twohop transactions rollback xa-5f0c21aa17b3e04",
    },
    {0},
};
