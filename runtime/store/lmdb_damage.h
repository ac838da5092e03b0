/* Damage to an LMDB file itself. LMDB trusts its file, and meets such damage with a signal. */
#pragma once

#include <lmdb.h>
#include <stdbool.h>

/* From here on, a page that cannot be read or makes no sense ends the process with a message and
 * exit status 1. Nothing can be saved at that point, and nothing has been confirmed. */
void hop_lmdb_guard(MDB_env *environment);

/* Wraps a call of LMDB that follows pages, and gives its result. A segfault inside it is damage. */
#define HOP_GUARDED(call) (hop_lmdb_enter(), hop_lmdb_leave(call))
void hop_lmdb_enter(void);
int hop_lmdb_leave(int result);

/* Whether the file ends before a page that is in use. */
bool hop_lmdb_is_truncated(MDB_env *environment);
