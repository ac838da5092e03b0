/* Giving an order for failed events: for those that are named at once, and for a search as a batch.
 */
#pragma once

#include "bindings/cli/tally.h"

/* Returns the order of --set, --payload, --to, --operation and --force; or NULL with HOP_USAGE. */
HOP_MUST_USE Twohop__Remedy__Order *hop_order_read(const hop_command_line *line,
                                                   Twohop__Remedy__Order__Action action,
                                                   hop_error *error);

/* Gives it to the fleet, which has been gathered, for the events that the command line selects.
 * Each refusal goes to standard error, and is no failure. `tally` starts zeroed, and holds what was
 * done even on failure. `revision` is 0 for that of --revision. */
HOP_MUST_USE bool hop_order_give(const hop_command_line *line, Twohop__Remedy__Order *order,
                                 uint64_t revision, hop_tally *tally, hop_error *error);

/* failed_actions.c: gathers the fleet, gives it, and prints what was done. It fails if an event was
 * refused. */
HOP_MUST_USE bool hop_order_report(const hop_command_line *line, Twohop__Remedy__Order *order,
                                   hop_error *error);
