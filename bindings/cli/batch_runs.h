/* Batches from the shell: starting one on each member of a fleet, and following them to their ends.
 */
#pragma once

#include "bindings/cli/tally.h"

/* Each present member takes the search of its share. `interval_ns` is the pace of all together, or
 * 0. Progress and refusals go to standard error. It does not wait with --detach, nor for a paced
 * batch of a stopped module. `tally` has the last that was heard, also on failure. A member whose
 * batch is cancelled meanwhile is left out, with HOP_CONFLICT. */
HOP_MUST_USE bool hop_batches_run(const hop_command_line *line, Twohop__Remedy__Order *order,
                                  uint64_t interval_ns, hop_tally *tally, hop_error *error);

/* Such as "3 of 20". */
HOP_NEVER_NULL const char *hop_batch_progress(const Twohop__Remedy__Batch *batch, hop_arena *arena);
