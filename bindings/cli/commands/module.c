/* The commands that run a module and control it. */
#include "bindings/cli/commands/tables.h"

#define FORCE_HELP                                                                                 \
    "  --force             make failed events of the waiting messages that the build cannot\n"     \
    "                      read, and suspend such instances\n"

const hop_command hop_module_commands[] = {
    {
        .name = "run",
        .function = hop_command_run,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(LOG) | WITH(PAUSED) | WITH(FORCE),
        .usage = "DESCRIPTOR",
        .summary = "Check a module and run it, until SIGTERM or Ctrl-C",
        .details = "  --log FORMAT        text (the default) or json\n"
                   "  --paused            pause every destination before anything is "
                   "delivered\n" FORCE_HELP,
        .example = "twohop run build/module.yaml",
    },
    {
        .name = "check",
        .function = hop_command_check,
        .least_operands = 1,
        .most_operands = 1,
        .options = WITH(JSON) | WITH(FORCE),
        .usage = "DESCRIPTOR",
        .summary = "List every mistake in a descriptor and its wiring",
        .details = "  With --data it also holds the build against the messages and states that are "
                   "stored.\n"
                   "  --force             take what it cannot read there for a warning\n"
                   "  --json              print the result as JSON as well\n",
        .example = "twohop check build/module.yaml --data .twohop",
    },
    {
        .name = "reload",
        .function = hop_command_reload,
        .reach = HOP_REACH_ONE_ENGINE,
        .options = WITH(JSON) | WITH(FORCE),
        .usage = "",
        .summary = "Have a running module take up its descriptor and library anew",
        .details = FORCE_HELP "  --json              print the result as JSON\n",
        .example = "twohop reload",
    },
    {
        .name = "wait",
        .function = hop_command_wait,
        .reach = HOP_REACH_ALL_ENGINES,
        .options = WITH(READY) | WITH(IDLE) | WITH(TIMEOUT),
        .usage = "--ready | --idle",
        .summary = "Wait for a module to start, or to finish its work",
        .details =
            "  --ready             until the engine accepts work\n"
            "  --idle              until nothing is running, ready or awaiting a retry,\n"
            "                      and no batch is left; what clients consume does not count\n"
            "  --timeout DURATION  how long to wait (default 30s)\n",
        .example = "twohop wait --idle --timeout 2m",
    },
    {
        .name = "status",
        .function = hop_command_status,
        .reach = HOP_REACH_ALL_ENGINES,
        .options = WITH(JSON),
        .usage = "",
        .summary = "Show each destination, and the number of failed events",
        .details = JSON_HELP,
        .example = "twohop status --json",
    },
    {
        .name = "pause",
        .function = hop_command_pause,
        .reach = HOP_REACH_ALL_ENGINES,
        .most_operands = SIZE_MAX,
        .options = WITH(JSON) | WITH(ALL),
        .usage = "DESTINATION... | --all",
        .summary = "Stop deliveries from destinations, which still take messages in",
        .details = "  --all               every destination\n"
                   "  --json              print those that are paused now as JSON\n",
        .example = "twohop pause import.payments",
    },
    {
        .name = "resume",
        .function = hop_command_resume,
        .reach = HOP_REACH_ALL_ENGINES,
        .most_operands = SIZE_MAX,
        .options = WITH(JSON) | WITH(ALL),
        .usage = "DESTINATION... | --all",
        .summary = "Let paused destinations deliver again",
        .details = "  --all               every destination\n"
                   "  --json              print those that are still paused as JSON\n",
        .example = "twohop resume import.payments",
    },
    {
        .name = "console",
        .function = hop_command_console,
        .options = WITH(JSON) | WITH(READ_ONLY),
        .usage = "",
        .summary = "Print the address of the web console, with its token",
        .details = "  --read-only         with the token that can only look\n"
                   "  --json              print the address and the token as JSON\n",
        .example = "twohop console",
    },
    {0},
};
