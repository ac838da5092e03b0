/* The commands, with what each takes and its help. */
#pragma once

#include "bindings/cli/command.h"

/* What a command can work on. */
typedef enum {
    HOP_REACH_DIRECTORY,
    HOP_REACH_ONE_ENGINE,  /* Also on one --engine, through `route` of its command line. */
    HOP_REACH_ALL_ENGINES, /* Also on several, through `fleet`. */
} hop_reach;

typedef struct {
    const char *name; /* One word, or two. */
    hop_command_function *function;
    size_t least_operands;
    size_t most_operands;
    uint64_t options; /* A bit for each hop_option, beside --data, --help and those of its reach. */
    hop_reach reach;
    const char *usage;
    const char *summary;
    const char *details;
    const char *example;
} hop_command;

/* In the order of the help. Returns NULL past the last. */
const hop_command *hop_command_at(size_t index);

/* Whether the option is one of the command's own `options`. */
bool hop_command_lists(const hop_command *command, hop_option option);

/* Whether the command takes the option for its reach, as it does --engine. */
bool hop_command_reaches_with(const hop_command *command, hop_option option);

#define HOP_DATA_HELP                                                                              \
    "  --data DIR          the data directory (default: $TWOHOP_DATA, else .twohop)\n"

/* The lines of help for the options of its reach. They are "" for HOP_REACH_DIRECTORY. */
const char *hop_command_reach_help(const hop_command *command, hop_arena *arena);
