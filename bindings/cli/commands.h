/* The commands, with what each takes and its help. */
#pragma once

#include "bindings/cli/command.h"

typedef struct {
    const char *name; /* One word, or two. */
    hop_command_function *function;
    size_t least_operands;
    size_t most_operands;
    uint64_t options; /* A bit for each hop_option, beside --data and --help. */
    const char *usage;
    const char *summary;
    const char *details;
    const char *example;
} hop_command;

/* In the order of the help. Returns NULL past the last. */
const hop_command *hop_command_at(size_t index);
