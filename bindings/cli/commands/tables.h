/* The commands, by subject. Each table ends with an entry whose name is NULL. */
#pragma once

#include "bindings/cli/commands.h"

#define WITH(option) (UINT64_C(1) << HOP_OPTION_##option)
#define JSON_HELP "  --json              print JSON in place of a table\n"

extern const hop_command hop_module_commands[];
extern const hop_command hop_author_commands[];
extern const hop_command hop_client_commands[];
extern const hop_command hop_failed_commands[];
extern const hop_command hop_message_commands[];
extern const hop_command hop_instance_commands[];
extern const hop_command hop_transaction_commands[];
extern const hop_command hop_history_commands[];
extern const hop_command hop_store_commands[];
extern const hop_command hop_help_commands[];

#define WITH_EDITS (WITH(SET) | WITH(PAYLOAD) | WITH(RAW) | WITH(OPERATION))
#define EDITS_HELP                                                                                 \
    "  --set FIELD=VALUE   change a field such as name, address.city, items[0].count\n"            \
    "                      or labels[colour]; may be repeated\n"                                   \
    "  --payload JSON      replace the whole payload\n"                                            \
    "  --raw FILE          replace it with these bytes, such as a mended document\n"               \
    "  --operation NAME    make it a message of another operation, if its payload fits\n"
