#include "bindings/client/session_branch.h"

#include "bindings/client/session_settle.h"
#include "bindings/client/session_steps.h"

#include <twohop/xa.h>

static const char *explain(int code) {
    switch (code) {
    case XA_HEURCOM:
        return "an operator has committed the branch. Call xa_forget";
    case XA_HEURRB:
        return "an operator has rolled the branch back. Call xa_forget";
    case XA_RBROLLBACK:
        return "the branch has been rolled back";
    case XA_RBTIMEOUT:
        return "the branch has been rolled back, as it was not prepared within its branch_timeout";
    case XAER_NOTA:
        return "the module has no such branch";
    case XAER_DUPID:
        return "the module has a branch with this xid already";
    default:
        return "the state of the branch does not allow this call";
    }
}

static int ask(hop_session *session, hop_xa_request *request, uint64_t lease, hop_error *error) {
    hop_client_status status = hop_session_run_xa(session, request, lease);
    const Twohop__Wire__Stepped *reply = session->holder.stepped;
    if (status != HOP_CLIENT_OK || reply == NULL) {
        *error = session->error;
        return status == HOP_CLIENT_REFUSED ? XAER_RMERR : XAER_RMFAIL;
    }
    int code = reply->xa_code;
    if (code != XA_OK && code != XA_RDONLY)
        hop_error_set(error, HOP_CONFLICT, "%s", explain(code));
    return code;
}

static int enter_branch(hop_session *session, hop_xa_request *request, hop_error *error) {
    if (session->holder.inbox.unsettled_count + session->sends.count > 0) {
        hop_error_set(error, HOP_CONFLICT,
                      "the session has work of its own. Commit it or roll it back first");
        return XAER_OUTSIDE;
    }
    int code = ask(session, request, 0, error);
    session->is_in_branch = code == XA_OK;
    return code;
}

/* The branch must not commit without this work. If the engine does not hear of that either, it
 * still takes the session for associated, and so prepares nothing. */
static int fail_branch(hop_session *session, hop_xa_request *request, int code, hop_error *error) {
    request->verb = HOP_VERB(FAIL);
    request->work = NULL;
    hop_error cause;
    if (ask(session, request, 0, &cause) != XA_RBTIMEOUT)
        return code == XAER_RMERR ? XA_RBOTHER : XA_RBCOMMFAIL;
    *error = cause;
    return XA_RBTIMEOUT;
}

static int leave_branch(hop_session *session, hop_xa_request *request, hop_error *error) {
    uint64_t lease = 0;
    Twohop__Wire__Step__Commit work = hop_session_work(session, NULL, &lease);
    hop_xa_request with_work = *request;
    with_work.work = request->verb == HOP_VERB(FAIL) ? NULL : &work;
    int code = ask(session, &with_work, lease, error);
    session->is_in_branch = false;
    if (code == XA_OK) {
        hop_session_finish(session, NULL);
        return code;
    }
    hop_session_give_all_back(session);
    return code == XAER_RMERR || code == XAER_RMFAIL ? fail_branch(session, request, code, error)
                                                     : code;
}

static int ask_without_work(hop_session *session, hop_xa_request *request, hop_error *error) {
    return ask(session, request, 0, error);
}

/* The switch keeps no session that has failed to open, so entering it succeeds. */
static int under_lock(int (*work)(hop_session *, hop_xa_request *, hop_error *),
                      hop_session *session, hop_xa_request *request, hop_error *error) {
    if (!hop_session_enter(session))
        return XAER_RMFAIL;
    int code = work(session, request, error);
    hop_session_leave(session, HOP_CLIENT_OK);
    return code;
}

int hop_session_enter_branch(hop_session *session, hop_xa_request *request, hop_error *error) {
    return under_lock(enter_branch, session, request, error);
}

int hop_session_leave_branch(hop_session *session, hop_xa_request *request, hop_error *error) {
    return under_lock(leave_branch, session, request, error);
}

int hop_session_ask_of_branch(hop_session *session, hop_xa_request *request, hop_error *error) {
    return under_lock(ask_without_work, session, request, error);
}
