/* The search through failed events that a command line asks for, page by page. */
#pragma once

#include "bindings/cli/command.h"
#include "twohop/remedy.pb-c.h"

/* Returns it, from --where, --group, --state and --limit; or NULL with HOP_USAGE. */
HOP_MUST_USE Twohop__Remedy__Search *hop_search_begin(const hop_command_line *line,
                                                      hop_error *error);

/* Moves `search` on to `next`, or returns false if that is NULL, as it is on the last page. */
bool hop_search_turn_page(Twohop__Remedy__Search *search, const Twohop__Remedy__Search *next);

/* Refuses a second --where or --group. Of another option the last value counts, but here that would
 * choose other events or messages than were meant. */
HOP_MUST_USE bool hop_search_check_single(const hop_command_line *line, hop_error *error);
