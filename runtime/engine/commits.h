/* A session's commit: acknowledgements and sends, which take effect together. Every mode settles
 * by it, so a transaction is only a commit that has both. */
#pragma once

#include "runtime/engine/turn.h"

/* Returns false, and has written nothing, with HOP_INVALID for a refusal or HOP_CONFLICT for a want
 * of room. */
HOP_MUST_USE bool hop_commit_apply(hop_turn *turn, const hop_lease *lease,
                                   const Twohop__Wire__Step__Commit *commit, hop_error *error);

/* ---- Its parts, which an XA branch shares */

typedef struct {
    const hop_listener *entrance;
    hop_parcel parcel;
} hop_planned_send;

/* Returns one for each message; or NULL, as above. It writes nothing. */
HOP_MUST_USE hop_planned_send *hop_commit_plan(hop_turn *turn, const hop_lease *lease,
                                               const Twohop__Wire__Step__Commit *commit,
                                               hop_error *error);

/* Has a dispatch end with the turn. The caller sees to its message, unless the result is NULL,
 * because the commit has named it before. */
const hop_outcome *hop_commit_end_delivery(hop_turn *turn, uint64_t token);
