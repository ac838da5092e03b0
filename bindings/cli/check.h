/* Loading a descriptor, for the commands that take one. */
#pragma once

#include "bindings/cli/command.h"
#include "runtime/assembly/assembly.h"

/* The worker's program, which is installed at a fixed place relative to this one. */
HOP_NEVER_NULL const char *hop_worker_program(hop_arena *arena);

/* Loads the descriptor that is the first operand. Otherwise prints its mistakes, and sets
 * HOP_USAGE. */
HOP_MUST_USE hop_assembly *hop_load_descriptor(const hop_command_line *line, hop_error *error);

/* The same, with another inspector than a plain worker. */
HOP_MUST_USE hop_assembly *hop_load_descriptor_by(const hop_command_line *line,
                                                  hop_inspector inspector, hop_error *error);
