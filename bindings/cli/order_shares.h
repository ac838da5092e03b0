/* Which member of a fleet takes which events of an order. Each function fills in the tally's
 * shares, and leaves present only the members that have one. */
#pragma once

#include "bindings/cli/tally.h"

/* For the ids of the command line. One that no member has, or more than one, is refused: it is told
 * on standard error, and counted. */
HOP_MUST_USE bool hop_share_out_ids(const hop_command_line *line, hop_tally *tally,
                                    hop_error *error);

/* A limit is for all members together, and takes the events that `failed list` would show. If no
 * member has anything to take, one stays, so that the order is still checked. */
HOP_MUST_USE bool hop_share_out_search(const hop_command_line *line,
                                       const Twohop__Remedy__Search *search, hop_tally *tally,
                                       hop_error *error);
