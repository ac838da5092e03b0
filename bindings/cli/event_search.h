/* The search through failed events that a command line asks for, page by page. */
#pragma once

#include "bindings/cli/command.h"
#include "twohop/admin.pb-c.h"

/* Returns the cursor of the first page, from --where and --limit; or NULL with HOP_USAGE. */
HOP_MUST_USE Twohop__Admin__Cursor *hop_search_begin(const hop_command_line *line,
                                                     hop_error *error);

/* Moves `cursor` on to `next`, or returns false if that is NULL, as it is on the last page. */
bool hop_search_turn_page(Twohop__Admin__Cursor *cursor, const Twohop__Admin__Cursor *next);
