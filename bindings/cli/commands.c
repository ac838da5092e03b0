#include "bindings/cli/commands.h"

#include "bindings/cli/commands/tables.h"

const hop_command *hop_command_at(size_t index) {
    static const hop_command *const tables[] = {
        hop_module_commands,   hop_client_commands,      hop_failed_commands,  hop_message_commands,
        hop_instance_commands, hop_transaction_commands, hop_history_commands, hop_store_commands,
    };
    for (size_t table = 0; table < HOP_COUNT(tables); table++)
        for (const hop_command *command = tables[table]; command->name != NULL; command++)
            if (index-- == 0)
                return command;
    return NULL;
}
