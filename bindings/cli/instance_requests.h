/* Asking about the instance that a command line names: by its first two operands, and --id. */
#pragma once

#include "bindings/cli/command.h"
#include "twohop/admin.pb-c.h"

/* Returns NULL with HOP_USAGE. */
HOP_MUST_USE Twohop__Admin__InstanceName *hop_instance_name_read(const hop_command_line *line,
                                                                 hop_error *error);

/* Asks `show` about it. The result is in the line's arena. */
HOP_MUST_USE const Twohop__Admin__Instance *
hop_instance_ask(const hop_command_line *line, Twohop__Admin__ShowInstance show, hop_error *error);

/* The messages that wait for it, or that it has left. */
HOP_NEVER_NULL Twohop__Admin__Selection *
hop_instance_selection(const Twohop__Admin__Instance *instance, hop_arena *arena);
