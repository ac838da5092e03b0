/* The commands for whoever writes a module. */
#include "bindings/cli/commands/tables.h"

const hop_command hop_author_commands[] = {
    {
        .name = "new",
        .function = hop_command_new,
        .least_operands = 1,
        .most_operands = 1,
        .usage = "NAME",
        .summary = "Make a folder with a working module and its test, to start from",
        .details = "",
        .example = "twohop new shop",
    },
    {
        .name = "debug",
        .function = hop_command_debug,
        .reach = HOP_REACH_ONE_ENGINE,
        .least_operands = 1,
        .most_operands = SIZE_MAX,
        .options = WITH(DESCRIPTOR) | WITH(TOOL) | WITH(ANSWER) | WITH(DATABASES),
        .usage = "ID",
        .summary = "Replay a failed event under a debugger, and commit nothing",
        .details =
            "  --descriptor FILE   that of the build to run (default: module.yaml)\n"
            "  --tool TOOL         gdb (the default), valgrind or none; it gets what follows --\n"
            "  --answer TARGET.OPERATION=JSON\n"
            "                      what a request or an import answers; for a fault, put its\n"
            "                      type before the JSON; may be repeated\n"
            "  --databases         let hop_postgres connect; its transaction is rolled back\n",
        .example = "twohop debug 5f3a9c1e-7 --descriptor build/module.yaml",
    },
    {0},
};
