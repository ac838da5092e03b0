/* Whole files that a command line names. "-" is standard input or output. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/error.h"

/* Refuses a file that no module could take as a message. */
HOP_MUST_USE bool hop_file_read(const char *path, hop_arena *arena, hop_bytes *content,
                                hop_error *error);
/* A new file is its owner's alone, as it may hold what was encrypted or sensitive. */
HOP_MUST_USE bool hop_file_write(const char *path, hop_bytes content, hop_error *error);
