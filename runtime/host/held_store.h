/* The store of a data directory, whether it is in the directory or in PostgreSQL. Errors do not
 * name the directory. */
#pragma once

#include "runtime/host/binding.h"
#include "runtime/host/store_pointer.h"
#include "runtime/store/postgres/store.h"

/* Start one zeroed, and close it whether or not it has opened. */
typedef struct {
    hop_store *store;
    hop_tenure *tenure; /* NULL unless the store is in PostgreSQL. */
    hop_arena arena;
} hop_held_store;

/* The held store borrows all of these. */
typedef struct {
    const hop_data_directory *directory; /* It has been claimed. */
    const hop_assembly *assembly;
    const char *descriptor_path;
    hop_logger logger;
    hop_stop_check stop_check;
} hop_engine_place;

/* For an engine: opens the store that the assembly names, and refuses if the directory's is
 * elsewhere. On PostgreSQL it waits as a standby for as long as another engine has the store.
 *
 * If that store is lost later, the process logs why and exits at once, with its workers. It ends as
 * in a crash because that tells nobody anything about a commit whose result it does not know. */
HOP_MUST_USE bool hop_held_store_take(hop_held_store *held, const hop_engine_place *place,
                                      hop_error *error);

/* Has the host's loop keep the tenure, if there is one. */
void hop_held_store_keep(const hop_held_store *held, hop_bindings *bindings);

/* Keeps it once, between the steps of something slow, so that no standby takes over. */
void hop_held_store_show_life(const hop_held_store *held);

/* For a command on a stopped module, which has the directory's second lock. */
HOP_MUST_USE bool hop_held_store_borrow(hop_held_store *held, const hop_data_directory *directory,
                                        hop_error *error);

void hop_held_store_close(hop_held_store *held);

/* For reading, whether or not an engine runs. The store borrows from `arena`. */
HOP_MUST_USE hop_store *hop_store_snapshot_of(const hop_data_directory *directory, hop_arena *arena,
                                              hop_error *error);

/* A command that works in `directory`, and logs nothing. It borrows from `arena`. */
hop_claimant hop_command_claimant(const hop_data_directory *directory, hop_store_pointer pointer,
                                  hop_arena *arena);
