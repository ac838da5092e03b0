#include "bindings/cli/commands.h"

#include "bindings/cli/commands/tables.h"

const hop_command *hop_command_at(size_t index) {
    static const hop_command *const tables[] = {
        hop_module_commands,  hop_author_commands,   hop_client_commands,      hop_failed_commands,
        hop_message_commands, hop_instance_commands, hop_transaction_commands, hop_history_commands,
        hop_store_commands,   hop_help_commands,
    };
    for (size_t table = 0; table < HOP_COUNT(tables); table++)
        for (const hop_command *command = tables[table]; command->name != NULL; command++)
            if (index-- == 0)
                return command;
    return NULL;
}

bool hop_command_lists(const hop_command *command, hop_option option) {
    return (command->options & UINT64_C(1) << option) != 0;
}

bool hop_command_reaches_with(const hop_command *command, hop_option option) {
    return command->reach != HOP_REACH_DIRECTORY &&
           (option == HOP_OPTION_ENGINE || option == HOP_OPTION_TOKEN_FILE ||
            option == HOP_OPTION_CA_FILE || option == HOP_OPTION_TIMEOUT);
}

const char *hop_command_reach_help(const hop_command *command, hop_arena *arena) {
    if (command->reach == HOP_REACH_DIRECTORY)
        return "";
    return hop_arena_printf(
        arena,
        "  --engine URL        in place of a data directory, the console of an engine\n"
        "                      (default: $TWOHOP_ENGINES)%s\n"
        "  --token-file FILE   its token (default: $TWOHOP_TOKEN_FILE, else in $TWOHOP_TOKEN)\n"
        "  --ca-file FILE      who has signed its certificate (default: $TWOHOP_CA_FILE)\n%s",
        command->reach == HOP_REACH_ALL_ENGINES ? "; may be repeated" : "",
        hop_command_lists(command, HOP_OPTION_TIMEOUT)
            ? ""
            : "  --timeout DURATION  how long it may take to answer (default 10s)\n");
}
