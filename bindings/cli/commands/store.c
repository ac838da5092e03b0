/* The commands for the store as a whole. */
#include "bindings/cli/commands/tables.h"

#define COPY_HELP                                                                                  \
    "  --salvage           copy a damaged store too, and mend what can be mended\n"                \
    "  --json              print the number of records as JSON\n"

const hop_command hop_store_commands[] = {
    {
        .name = "backup",
        .function = hop_command_backup,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON) | WITH(SALVAGE),
        .usage = "DIR",
        .summary = "Copy the store as it is now, also while the module runs",
        .details = COPY_HELP,
        .example = "twohop backup /backups/credit",
    },
    {
        .name = "restore",
        .function = hop_command_restore,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON) | WITH(SALVAGE),
        .usage = "DIR",
        .summary = "Make a new data directory from a backup",
        .details = COPY_HELP,
        .example = "twohop restore /backups/credit --data /srv/credit",
    },
    {
        .name = "verify",
        .function = hop_command_verify,
        .most_operands = 1,
        .options = WITH(JSON),
        .usage = "[DIR]",
        .summary = "Check every record of the store, or of the backup in DIR",
        .details = "  --json              print the result as JSON\n",
        .example = "twohop verify",
    },
    {
        .name = "store move",
        .function = hop_command_store_move,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON),
        .usage = "DESCRIPTOR",
        .summary = "Move a stopped module's store to PostgreSQL or back, as the descriptor says",
        .details =
            "  --json              print where it is now, and the number of records, as JSON\n",
        .example = "twohop store move module.yaml --data /srv/credit",
    },
    {0},
};
