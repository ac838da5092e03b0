/* The messages that a command line selects, and the way through them page by page. */
#pragma once

#include "bindings/cli/command.h"
#include "twohop/admin.pb-c.h"

/* Of the first operand, --where and --limit. Returns NULL with HOP_USAGE. */
HOP_MUST_USE Twohop__Admin__Selection *hop_selection_read(const hop_command_line *line,
                                                          hop_error *error);

/* Asks `request`, which holds `*selection`, and gives each response to `take`. That returns where
 * to go on, or NULL at the end. */
typedef const Twohop__Admin__Selection *hop_page_taker(void *self,
                                                       const Twohop__Admin__Response *response);
HOP_MUST_USE bool hop_selection_follow(const hop_command_line *line,
                                       const Twohop__Admin__Request *request,
                                       Twohop__Admin__Selection **selection, hop_page_taker *take,
                                       void *self, hop_error *error);
