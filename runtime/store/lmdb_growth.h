/* Keeps a full disk from stopping LMDB for good, which it could do in two ways.
 *
 * A page that is freed in the transaction that made it is never written, and so takes no block.
 * Each later transaction would pick that free page and fail to write it. So the map ends where the
 * disk does, and every page in it is given its block.
 *
 * What a commit frees can be used only after one more commit. So each leaves a few pages for a
 * commit that changes nothing, which is made when a transaction has found no room. */
#pragma once

#include <lmdb.h>
#include <stdbool.h>
#include <stdint.h>

/* The map costs only address space, and could not grow while a transaction is open. */
#define HOP_LMDB_MAP_SIZE ((size_t)1 << 40)

typedef struct {
    MDB_env *environment;
    int descriptor;
    uint64_t backed_size;
    uint64_t map_size;
    bool
        has_recent_pages; /* The last commit was a real one, and what it freed is not yet usable. */
} hop_lmdb_growth;

/* For an environment that has just been opened. */
hop_lmdb_growth hop_lmdb_growth_of(MDB_env *environment, int descriptor);

/* Before a transaction: on a disk that is nearly full, ends the map where the disk ends. Returns
 * LMDB's result. */
int hop_lmdb_limit_growth(hop_lmdb_growth *growth);

/* Commits in place of mdb_txn_commit, and ends the transaction either way. */
int hop_lmdb_commit(hop_lmdb_growth *growth, MDB_cursor *cursor);

/* Between transactions, after one has found no room. */
void hop_lmdb_release_recent_pages(hop_lmdb_growth *growth);
