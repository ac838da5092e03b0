/* The work of an XA branch: the messages that it has received, which stay locked in their queues,
 * and those that it has sent, which are withheld. Deciding it needs no assembly, so operators can
 * do that while the module is stopped. None of these saves the branch. */
#pragma once

#include "runtime/engine/turn.h"
#include "runtime/sessions/branch.h"

/* Takes over what a session has done. It fails as hop_commit_apply does, and at a limit. */
HOP_MUST_USE bool hop_branch_take_work(hop_turn *turn, hop_branch branch, const hop_lease *lease,
                                       const Twohop__Wire__Step__Commit *work, hop_error *error);

void hop_branch_commit_work(hop_turn *turn, hop_branch branch);

/* Each message counts a failed delivery, with this reason and error. */
void hop_branch_undo_work(hop_turn *turn, hop_branch branch, Twohop__Reason reason,
                          const char *error);
