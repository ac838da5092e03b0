/* Getting a step or an offer through within a session's time-out. Every failure sets its error. */
#pragma once

#include "bindings/client/session_state.h"

uint64_t hop_session_deadline(const hop_session *session);

/* Explains that the engine has not served the session for its time-out. */
hop_client_status hop_session_time_out(hop_session *session);

/* For a step that does no harm if it is repeated under a later lease. `*was_lost` tells whether an
 * earlier try may have taken effect. */
hop_client_status hop_session_ask(hop_session *session, Twohop__Wire__Step *step, bool *was_lost);

/* As hop_connection_offer. */
hop_client_status hop_session_offer(hop_session *session, Twohop__Wire__Message *message);

/* Numbers `commit`, and has it take effect at most once. `lease` is that of its tokens, if it has
 * any; when that has ended the result is HOP_CLIENT_ROLLED_BACK. Sets `*doubt` with
 * HOP_CLIENT_OUTCOME_UNKNOWN, and else clears it. */
hop_client_status hop_session_run_commit(hop_session *session, Twohop__Wire__Step__Commit *commit,
                                         uint64_t lease, hop_doubt *doubt);

/* Finds out what has become of a commit, provided that no other has been sent since. Clears
 * `*doubt` with HOP_CLIENT_OK or HOP_CLIENT_ROLLED_BACK, or returns HOP_CLIENT_OUTCOME_UNKNOWN. */
hop_client_status hop_session_resolve(hop_session *session, hop_doubt *doubt, uint64_t deadline_ms);

/* Has an XA step take effect at most once. `lease` is as above. With HOP_CLIENT_OK the holder has
 * the reply. */
hop_client_status hop_session_run_xa(hop_session *session, Twohop__Wire__Step__Xa *request,
                                     uint64_t lease);

/* Whether nobody will ever be able to tell. */
static inline bool hop_doubt_is_final(const hop_session *session, hop_doubt doubt) {
    return doubt.number != 0 && doubt.forgotten_count != session->holder.forgotten_count;
}
