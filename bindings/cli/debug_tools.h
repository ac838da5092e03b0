/* Running twohop-replay under a tool. */
#pragma once

#include "bindings/cli/command.h"
#include "twohop/worker.pb-c.h"

typedef enum { HOP_TOOL_GDB, HOP_TOOL_VALGRIND, HOP_TOOL_NONE } hop_debug_tool;

/* Reads --tool, and sets HOP_USAGE if there is nothing to take the operands that follow the id. */
HOP_MUST_USE bool hop_debug_tool_choose(const hop_command_line *line, hop_debug_tool *tool,
                                        hop_error *error);

/* This process becomes the tool, which so gets the terminal and gives the exit status. It returns
 * only on failure. */
bool hop_debug_tool_become(const hop_command_line *line, hop_debug_tool tool,
                           const Twohop__Worker__Replay *replay, hop_error *error);
