/* What twohop-replay is to run, from a failed event and the descriptor of a build. */
#pragma once

#include "bindings/cli/command.h"
#include "runtime/assembly/assembly.h"
#include "twohop/admin.pb-c.h"

/* `event` has its `delivery`. The result borrows from all three, and takes --answer and --databases
 * from `line`. Fails if the event would reach no code of this assembly. */
HOP_MUST_USE const Twohop__Worker__Replay *hop_replay_request(const hop_command_line *line,
                                                              const hop_assembly *assembly,
                                                              const Twohop__Admin__Event *event,
                                                              hop_error *error);
