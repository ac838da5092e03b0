/* The stored form of an XA branch. All of a branch is in the store from its start, so any session
 * can prepare or decide it, and a restart changes nothing. It lies under a hash of its xid, which
 * is also the number that its messages are locked under. */
#pragma once

#include "runtime/sessions/xa_table.h"
#include "runtime/store/store.h"

#define HOP_MAX_XA_BRANCHES 4096

typedef Twohop__Wire__Xid hop_xid;
typedef Twohop__Store__Withheld hop_withheld;

/* It lasts as long as its transaction. */
typedef struct {
    uint64_t number;                 /* Never 0. */
    Twohop__Store__XaBranch *record; /* NULL if there is none. */
} hop_branch;

/* `xid` may be NULL. */
HOP_MUST_USE bool hop_xid_check(const hop_xid *xid, hop_error *error);

/* The format, and the two parts in hexadecimal, with colons between them. */
HOP_NEVER_NULL char *hop_xid_format(const hop_xid *xid, hop_arena *arena);

/* A branch that has lost its xid to damage gets it back here. */
hop_branch hop_branch_find(hop_transaction *transaction, const hop_xid *xid);

/* Walks them, from a zeroed one. Returns false at the end. */
HOP_MUST_USE bool hop_branch_next(hop_transaction *transaction, hop_branch *branch);

/* Gives a branch its record, which has yet to be saved. Sets HOP_INVALID at the limit. */
HOP_MUST_USE bool hop_branch_begin(hop_transaction *transaction, hop_branch *branch,
                                   const hop_xid *xid, hop_error *error);
void hop_branch_save(hop_transaction *transaction, hop_branch branch);
void hop_branch_forget(hop_transaction *transaction, hop_branch branch);

/* `producer` is the number of the session that asks. */
hop_xa_standing hop_branch_standing(hop_branch branch, uint64_t producer);
void hop_branch_associate(hop_branch branch, uint64_t producer, hop_association association,
                          hop_arena *arena);

/* Its sends, first in, first out. The second returns NULL once none is left. */
void hop_branch_withhold(hop_transaction *transaction, hop_branch branch, const hop_withheld *send);
hop_withheld *hop_branch_pop_withheld(hop_transaction *transaction, hop_branch branch);
