/* A batch from the shell: starting it, and following it to its end. */
#pragma once

#include "bindings/cli/command.h"
#include "twohop/admin.pb-c.h"

/* Progress and refusals go to standard error. It does not wait with --detach, nor for a paced batch
 * of a stopped module. `*batch` is the last that was heard of it, also on failure, or stays NULL.
 * One that is cancelled meanwhile is HOP_CONFLICT. */
HOP_MUST_USE bool hop_batch_run(const hop_command_line *line, Twohop__Admin__Start *start,
                                const Twohop__Remedy__Batch **batch, hop_error *error);
