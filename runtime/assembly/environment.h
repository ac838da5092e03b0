/* Environment variables in a descriptor's values. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/error.h"

/* Replaces `${NAME}` and `${NAME:-default}`, where the default stands in for a variable that is
 * unset or empty. `$${` is a literal `${`. What a variable holds is not expanded again.
 * Returns NULL with HOP_INVALID for a variable that is unset and has no default. */
HOP_MUST_USE const char *hop_environment_expand(const char *text, hop_arena *arena,
                                                hop_error *error);
