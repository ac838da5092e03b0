/* The file in a data directory that says in which database its store is. Commands on a stopped
 * module follow it, and it keeps a changed descriptor from starting on an empty store.
 *
 * It holds the setting as the descriptor has it, and the URL without its secrets. So a password
 * that comes from a variable or a file is not copied to the disk. */
#pragma once

#include "runtime/assembly/assembly.h"
#include "runtime/host/data_directory.h"

typedef struct {
    const char *module;
    /* It has its secrets if the setting, in this environment, gives the same database. */
    const hop_database_url *url;
    const char *store_id;    /* Of the store that was there. */
    const char *console_url; /* Or "". It is here because a standby answers no request. */
} hop_store_pointer;

/* Points to the assembly's database. It replaces the file whole, and syncs it. */
HOP_MUST_USE bool hop_store_pointer_write(const hop_data_directory *directory,
                                          const hop_assembly *assembly, const char *descriptor_path,
                                          const char *store_id, hop_error *error);

/* The result is in `arena`. */
HOP_MUST_USE bool hop_store_pointer_read(const hop_data_directory *directory, hop_arena *arena,
                                         hop_store_pointer *pointer, hop_error *error);
