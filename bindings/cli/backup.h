/* A backup is a directory with one file, which appears there only when it is whole. */
#pragma once

#include "bindings/cli/command.h"
#include "runtime/store/store.h"

/* Both open a store for reading: that of the backup in `directory`, and that of the command line's
 * data directory, whether or not its engine runs. */
HOP_MUST_USE hop_store *hop_backup_open(const char *directory, hop_arena *arena, hop_error *error);
HOP_MUST_USE hop_store *hop_snapshot_open(const hop_command_line *line, hop_error *error);
