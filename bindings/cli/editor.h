/* Letting the operator change a text in $EDITOR. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/error.h"

/* Puts `*text` into a private temporary file, runs the editor on it, and replaces `*text` with what
 * was saved. On success the caller removes the file, whose name is then in `*path`. */
HOP_MUST_USE bool hop_edit_text(const char **text, const char **path, hop_arena *arena,
                                hop_error *error);
