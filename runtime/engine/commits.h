/* A session's commit: acknowledgements and sends, which take effect together. Every mode settles
 * by it, so a transaction is only a commit that has both. */
#pragma once

#include "runtime/engine/turn.h"

/* Returns false, and has written nothing, with HOP_INVALID for a refusal or HOP_CONFLICT for a want
 * of room. */
HOP_MUST_USE bool hop_commit_apply(hop_turn *turn, const hop_lease *lease,
                                   const Twohop__Wire__Step__Commit *commit, hop_error *error);
