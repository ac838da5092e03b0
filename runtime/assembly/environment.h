/* What a descriptor takes from outside: environment variables, and files. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/error.h"

/* Replaces `${NAME}` and `${NAME:-default}`, where the default stands in for a variable that is
 * unset or empty, and `${file:PATH}`. `$${` is a literal `${`. What is put in is not expanded
 * again. Returns NULL with HOP_INVALID for what is missing, or a default for what `is_secret`. */
HOP_MUST_USE const char *hop_environment_expand(const char *text, bool is_secret,
                                                const char *descriptor_path, hop_arena *arena,
                                                hop_error *error);

/* A path that the descriptor names, which is relative to its folder. The result holds a slash. */
HOP_NEVER_NULL const char *hop_path_beside(const char *descriptor_path, const char *path,
                                           hop_arena *arena);
