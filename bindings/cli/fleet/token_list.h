/* The tokens that an operator holds, as a file or a variable has them. A line is one of
 *
 *     URL TOKEN           for the engine at that address
 *     URL#token=TOKEN     the same, as `twohop console` prints it
 *     TOKEN               for each engine that has no line of its own
 *
 * or is empty, or starts with #. So the token file of a data directory is such a list too. */
#pragma once

#include "bindings/cli/fleet/address.h"

/* Returns the token for `address`, in `arena`. Returns NULL with HOP_USAGE if there is none, or if
 * a line is wrong. The error quotes nothing of `list`. */
HOP_MUST_USE const char *hop_token_list_find(const char *list, const hop_engine_address *address,
                                             hop_arena *arena, hop_error *error);
