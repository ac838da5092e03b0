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
