/* The store in an LMDB file. Each commit that wrote something syncs before it returns. */
#pragma once

#include "runtime/store/store.h"

#define HOP_LMDB_FILE_NAME "store.mdb"

/* Opens the store in `directory`, which must exist, and creates it there if there is none. The
 * caller sees to it that no other process writes to it. */
HOP_MUST_USE hop_store *hop_lmdb_store_open(const char *directory, hop_error *error);
