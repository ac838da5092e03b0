/* Giving an order for failed events: for those that are named at once, and for a search as a batch.
 */
#pragma once

#include "bindings/cli/command.h"
#include "twohop/admin.pb-c.h"

typedef struct {
    uint64_t done;
    uint64_t refused;
    const Twohop__Remedy__Batch *batch; /* NULL unless one was started. */
    /* Of the first event that was done, if that is known. */
    Twohop__Remedy__Change **changes;
    size_t change_count;
} hop_tally;

/* Returns the order of --set, --payload, --to, --operation and --force; or NULL with HOP_USAGE. */
HOP_MUST_USE Twohop__Remedy__Order *hop_order_read(const hop_command_line *line,
                                                   Twohop__Remedy__Order__Action action,
                                                   hop_error *error);

/* Gives it for the events that the command line selects. Each refusal goes to standard error, and
 * is no failure. `tally` starts zeroed, and holds what was done even on failure. `revision` is 0
 * for that of --revision. */
HOP_MUST_USE bool hop_order_give(const hop_command_line *line, Twohop__Remedy__Order *order,
                                 uint64_t revision, hop_tally *tally, hop_error *error);

/* failed_actions.c: gives it, and prints what was done. It fails if an event was refused. */
HOP_MUST_USE bool hop_order_report(const hop_command_line *line, Twohop__Remedy__Order *order,
                                   hop_error *error);
