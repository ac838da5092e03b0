/* What a session does for the XA switch. Each returns an XA code, and sets `error` unless that is
 * XA_OK or XA_RDONLY. */
#pragma once

#include "bindings/client/session_state.h"

#define HOP_VERB(name) TWOHOP__WIRE__STEP__XA__VERB__##name

typedef Twohop__Wire__Step__Xa hop_xa_request;

/* For START, JOIN and RESUME. */
int hop_session_enter_branch(hop_session *session, hop_xa_request *request, hop_error *error);

/* For SUSPEND, END and FAIL of the branch that it is in. Whatever the result, it is then in none,
 * and has handed its work over or has given it back. */
int hop_session_leave_branch(hop_session *session, hop_xa_request *request, hop_error *error);

/* For any other. With XA_OK the holder has the reply, until the next. */
int hop_session_ask_of_branch(hop_session *session, hop_xa_request *request, hop_error *error);
