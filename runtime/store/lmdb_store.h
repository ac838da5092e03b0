/* The store in an LMDB file. Each commit that wrote something syncs before it returns. */
#pragma once

#include "runtime/store/store.h"

#define HOP_LMDB_FILE_NAME "store.mdb"

/* Opens the store in `directory`, which must exist, and creates it there if there is none. The
 * caller sees to it that no other process writes to it. */
HOP_MUST_USE hop_store *hop_lmdb_store_open(const char *directory, hop_error *error);

/* Opens the store in `directory` for reading, beside its engine if it has one. A transaction sees
 * the store as it was at its start, and for as long as it lasts the engine can reuse no page. */
HOP_MUST_USE hop_store *hop_lmdb_snapshot_open(const char *directory, hop_error *error);

/* A store in a file that no other process has open, such as a backup. It keeps no reserve. */
HOP_MUST_USE hop_store *hop_lmdb_file_read(const char *path, hop_error *error);
HOP_MUST_USE hop_store *hop_lmdb_file_create(const char *path, hop_error *error);
