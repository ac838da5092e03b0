/* The commands that describe all the others. */
#include "bindings/cli/commands/tables.h"

const hop_command hop_help_commands[] = {
    {
        .name = "completion",
        .function = hop_command_completion,
        .usage = "",
        .summary = "Print the script with which bash completes commands and options",
        .details = "",
        .example = "source <(twohop completion)",
    },
    {
        .name = "manual",
        .function = hop_command_manual,
        .usage = "",
        .summary = "Print the manual page, in the format of man",
        .details = "",
        .example = "twohop manual | man -l -",
    },
    {0},
};
