/* Acknowledging, committing and rolling back what a session has received. */
#pragma once

#include "bindings/client/session_state.h"

/* Commits the pending sends with the acknowledgement of `only`, or for NULL of all that is
 * unsettled. First it clears up a doubt that an earlier call has left. */
hop_client_status hop_session_settle(hop_session *session, hop_received *only);

/* Acknowledges all that is unsettled, without waiting. If that is lost, they come again. */
void hop_session_settle_lazily(hop_session *session);

/* Returns HOP_CLIENT_OUTCOME_UNKNOWN while the program has a doubt to clear up. */
hop_client_status hop_session_check_certain(hop_session *session);

/* What would be committed, and the lease of its tokens. `only` is as above. */
Twohop__Wire__Step__Commit hop_session_work(hop_session *session, const hop_received *only,
                                            uint64_t *lease);

/* Lets go of that work, once the engine has it. */
void hop_session_finish(hop_session *session, hop_received *only);

/* Drops the pending sends, and gives all that is unsettled back as failed deliveries. */
void hop_session_give_all_back(hop_session *session);
