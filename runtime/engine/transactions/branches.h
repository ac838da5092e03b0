/* The engine as a resource manager: what transaction managers, operators and time do to XA
 * branches. runtime/sessions/xa_table.h has the rules. */
#pragma once

#include "runtime/engine/turn.h"
#include "runtime/sessions/branch.h"

/* Puts its result into `reply`. It fails, with no effect, as hop_commit_apply does. */
HOP_MUST_USE bool hop_branches_serve(hop_turn *turn, const hop_lease *lease,
                                     const Twohop__Wire__Step__Xa *request,
                                     Twohop__Wire__Stepped *reply, hop_error *error);

/* Rolls back those that have stayed unprepared for too long. It is due at the `branch_tick`. */
void hop_branches_expire(hop_turn *turn);

/* Decides one without its transaction manager. Sets HOP_CONFLICT if its state does not allow it. */
HOP_MUST_USE bool hop_branch_force(hop_turn *turn, hop_branch branch, bool commits, const char *who,
                                   hop_error *error);
