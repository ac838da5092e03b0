#include "bindings/client/session_settle.h"

#include "bindings/client/session_steps.h"

typedef struct {
    uint64_t *tokens;
    size_t count;
} token_list;

static const char *const mode_names[] = {
    [HOP_AUTO_ACKNOWLEDGE] = "HOP_AUTO_ACKNOWLEDGE",
    [HOP_CLIENT_ACKNOWLEDGE] = "HOP_CLIENT_ACKNOWLEDGE",
    [HOP_DUPS_OK_ACKNOWLEDGE] = "HOP_DUPS_OK_ACKNOWLEDGE",
    [HOP_NO_ACKNOWLEDGE] = "HOP_NO_ACKNOWLEDGE",
    [HOP_TRANSACTED] = "HOP_TRANSACTED",
};

static hop_client_status refuse_mode(hop_session *session, const char *call, const char *needed) {
    return hop_session_refuse(session, "%s needs the mode %s, but the session has %s", call, needed,
                              mode_names[session->mode]);
}

static hop_client_status refuse_in_branch(hop_session *session, const char *call) {
    return hop_session_refuse(session,
                              "%s is not for the work of an XA branch, which its transaction "
                              "manager decides",
                              call);
}

hop_client_status hop_session_check_certain(hop_session *session) {
    if (session->doubt.number == 0)
        return HOP_CLIENT_OK;
    const char *call =
        session->doubtful == NULL ? "hop_session_acknowledge" : "hop_session_acknowledge_one";
    if (session->mode != HOP_CLIENT_ACKNOWLEDGE)
        call = session->mode == HOP_TRANSACTED ? "hop_session_commit" : "hop_session_receive";
    hop_error_set(&session->error, HOP_OUTCOME_UNKNOWN,
                  "the outcome of the last %s is unknown. Call it again first", call);
    return HOP_CLIENT_OUTCOME_UNKNOWN;
}

/* Of the unsettled messages under `lease`. */
static token_list list_tokens(hop_session *session, uint64_t lease) {
    const hop_inbox *inbox = &session->holder.inbox;
    token_list list = {HOP_NEW_ARRAY(&session->scratch, uint64_t, inbox->unsettled_count), 0};
    for (const hop_received *received = TAILQ_FIRST(&inbox->unsettled); received != NULL;
         received = TAILQ_NEXT(received, link))
        if (received->lease == lease)
            list.tokens[list.count++] = received->delivery->token;
    return list;
}

void hop_session_finish(hop_session *session, hop_received *only) {
    if (only != NULL)
        hop_inbox_settle(&session->holder.inbox, only);
    else
        hop_inbox_settle_all(&session->holder.inbox);
    hop_pending_sends_clear(&session->sends);
}

/* The program may have gone on to receive under a later lease. Those messages have to come again
 * too, flagged but not charged, as the end of a lease leaves them. */
static void give_later_ones_back(hop_leaseholder *holder) {
    const hop_received *last = TAILQ_LAST(&holder->inbox.unsettled, hop_received_list);
    if (last != NULL && last->lease == holder->lease)
        hop_leaseholder_give_up(holder);
}

Twohop__Wire__Step__Commit hop_session_work(hop_session *session, const hop_received *only,
                                            uint64_t *lease) {
    const hop_received *oldest =
        only != NULL ? only : TAILQ_FIRST(&session->holder.inbox.unsettled);
    *lease = oldest == NULL ? 0 : oldest->lease;
    token_list list = only != NULL ? (token_list){(uint64_t *)&only->delivery->token, 1}
                                   : list_tokens(session, *lease);
    Twohop__Wire__Step__Commit commit = TWOHOP__WIRE__STEP__COMMIT__INIT;
    commit.acknowledged = list.tokens;
    commit.n_acknowledged = list.count;
    commit.messages = session->sends.messages;
    commit.n_messages = session->sends.count;
    return commit;
}

static hop_client_status commit_and_finish(hop_session *session, hop_received *only) {
    uint64_t lease = 0;
    Twohop__Wire__Step__Commit commit = hop_session_work(session, only, &lease);
    if (commit.n_acknowledged + commit.n_messages == 0)
        return HOP_CLIENT_OK;

    hop_client_status status = hop_session_run_commit(session, &commit, lease, &session->doubt);
    session->doubtful = only;
    if (status == HOP_CLIENT_ROLLED_BACK && only == NULL)
        give_later_ones_back(&session->holder);
    if (status == HOP_CLIENT_OK || status == HOP_CLIENT_ROLLED_BACK)
        hop_session_finish(session, only);
    return status;
}

hop_client_status hop_session_settle(hop_session *session, hop_received *only) {
    if (session->doubt.number == 0)
        return commit_and_finish(session, only);
    if (only != NULL && only != session->doubtful)
        return hop_session_check_certain(session);

    hop_client_status status =
        hop_session_resolve(session, &session->doubt, hop_session_deadline(session));
    if (status == HOP_CLIENT_OUTCOME_UNKNOWN)
        return status;
    if (status == HOP_CLIENT_OK)
        hop_session_finish(session, session->doubtful);
    return status == HOP_CLIENT_OK && only != NULL ? status : commit_and_finish(session, only);
}

void hop_session_settle_lazily(hop_session *session) {
    token_list list = list_tokens(session, session->holder.lease);
    Twohop__Wire__Step__Commit commit = TWOHOP__WIRE__STEP__COMMIT__INIT;
    commit.acknowledged = list.tokens;
    commit.n_acknowledged = list.count;
    Twohop__Wire__Step step = TWOHOP__WIRE__STEP__INIT;
    step.kind_case = TWOHOP__WIRE__STEP__KIND_COMMIT;
    step.commit = &commit;
    if (list.count > 0)
        hop_leaseholder_post(&session->holder, &step);
    hop_session_finish(session, NULL);
}

/* Whatever becomes of the step, the messages go back: by it, or by the end of the lease. */
void hop_session_give_all_back(hop_session *session) {
    token_list list = list_tokens(session, session->holder.lease);
    Twohop__Wire__Step__RollBack roll_back = TWOHOP__WIRE__STEP__ROLL_BACK__INIT;
    roll_back.tokens = list.tokens;
    roll_back.n_tokens = list.count;
    Twohop__Wire__Step step = TWOHOP__WIRE__STEP__INIT;
    step.kind_case = TWOHOP__WIRE__STEP__KIND_ROLL_BACK;
    step.roll_back = &roll_back;
    if (list.count > 0 && hop_leaseholder_step(&session->holder, &step,
                                               hop_session_deadline(session)) != HOP_STEP_DONE)
        hop_leaseholder_give_up(&session->holder);
    hop_session_finish(session, NULL);
}

/* It is also the way out of a doubt that nobody can clear up. */
static hop_client_status roll_back(hop_session *session) {
    hop_client_status earlier =
        session->doubt.number == 0
            ? HOP_CLIENT_ROLLED_BACK
            : hop_session_resolve(session, &session->doubt, hop_session_deadline(session));
    if (earlier == HOP_CLIENT_OUTCOME_UNKNOWN && !hop_doubt_is_final(session, session->doubt))
        return earlier;
    session->doubt = (hop_doubt){0};
    hop_session_give_all_back(session);
    if (earlier == HOP_CLIENT_OK)
        return hop_session_refuse(session, "it is too late to roll back: the commit or "
                                           "acknowledgement whose outcome was unknown has taken "
                                           "effect");
    return earlier == HOP_CLIENT_ROLLED_BACK ? HOP_CLIENT_OK : earlier;
}

static hop_client_status settle_in_mode(hop_session *session, const char *call,
                                        hop_session_mode mode, hop_received *only) {
    if (session->mode != mode)
        return refuse_mode(session, call, mode_names[mode]);
    if (session->is_in_branch)
        return refuse_in_branch(session, call);
    if (only != NULL && only->unsettled_in != &session->holder.inbox)
        return hop_session_refuse(session, "message %s is settled already, or of another session",
                                  hop_received_id(only));
    return hop_session_settle(session, only);
}

hop_client_status hop_session_acknowledge(hop_session *session) {
    if (!hop_session_enter(session))
        return hop_session_failure(session);
    return hop_session_leave(session,
                             settle_in_mode(session, __func__, HOP_CLIENT_ACKNOWLEDGE, NULL));
}

hop_client_status hop_session_acknowledge_one(hop_session *session, hop_received *received) {
    if (!hop_session_enter(session))
        return hop_session_failure(session);
    return hop_session_leave(
        session, received == NULL
                     ? hop_session_refuse(session, "%s needs a message, but got NULL", __func__)
                     : settle_in_mode(session, __func__, HOP_CLIENT_ACKNOWLEDGE, received));
}

hop_client_status hop_session_commit(hop_session *session) {
    if (!hop_session_enter(session))
        return hop_session_failure(session);
    return hop_session_leave(session, settle_in_mode(session, __func__, HOP_TRANSACTED, NULL));
}

hop_client_status hop_session_rollback(hop_session *session) {
    if (!hop_session_enter(session))
        return hop_session_failure(session);
    if (session->is_in_branch)
        return hop_session_leave(session, refuse_in_branch(session, __func__));
    bool may_roll_back = session->mode == HOP_TRANSACTED || session->mode == HOP_CLIENT_ACKNOWLEDGE;
    return hop_session_leave(
        session, may_roll_back
                     ? roll_back(session)
                     : refuse_mode(session, __func__, "HOP_TRANSACTED or HOP_CLIENT_ACKNOWLEDGE"));
}
