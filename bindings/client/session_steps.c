#include "bindings/client/session_steps.h"

#include "bindings/client/offer.h"
#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"

#define SHORTEST_PAUSE_MS 1
#define LONGEST_PAUSE_MS 100

typedef struct {
    uint64_t deadline_ms;
    uint64_t pause_ms;
} patience;

uint64_t hop_session_deadline(const hop_session *session) {
    return hop_system_steady_ms() + session->timeout_ms;
}

static hop_client_status explain(hop_session *session, hop_error_code code, const char *cause) {
    hop_connection_explain_silence(session->holder.connection, code, session->timeout_ms, cause,
                                   &session->error);
    return hop_session_failure(session);
}

hop_client_status hop_session_time_out(hop_session *session) {
    return explain(session, HOP_UNREACHABLE, session->holder.obstacle.text);
}

static hop_client_status explain_lost_lease(hop_session *session) {
    hop_error_set(&session->error, HOP_CONFLICT,
                  "rolled back: the session has lost its connection, or the engine has restarted. "
                  "What it had received comes again");
    return HOP_CLIENT_ROLLED_BACK;
}

static void pause_for_room(hop_leaseholder *holder, patience *left) {
    left->pause_ms = hop_min(hop_max(2 * left->pause_ms, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
    uint64_t until_ms = hop_min(hop_system_steady_ms() + left->pause_ms, left->deadline_ms);
    for (uint64_t now_ms; (now_ms = hop_system_steady_ms()) < until_ms;)
        hop_leaseholder_advance(holder, until_ms - now_ms, HOP_EAGER_PING_MS);
}

/* Returns true if the request is to be sent again, and else sets `*status`. */
static bool should_repeat(hop_session *session, hop_step_result result, patience *left,
                          hop_client_status *status) {
    const char *said = session->holder.said.text;
    if (result == HOP_STEP_DONE || result == HOP_STEP_REFUSED) {
        *status = result == HOP_STEP_DONE ? HOP_CLIENT_OK : hop_session_refuse(session, "%s", said);
        return false;
    }
    if (hop_system_steady_ms() >= left->deadline_ms) {
        *status = result == HOP_STEP_POSTPONED ? explain(session, HOP_UNREACHABLE, said)
                                               : hop_session_time_out(session);
        return false;
    }
    if (result == HOP_STEP_POSTPONED)
        pause_for_room(&session->holder, left);
    return true;
}

hop_client_status hop_session_ask(hop_session *session, Twohop__Wire__Step *step, bool *was_lost) {
    patience left = {.deadline_ms = hop_session_deadline(session)};
    hop_client_status status = HOP_CLIENT_OK;
    *was_lost = false;
    while (hop_leaseholder_await_ready(&session->holder, left.deadline_ms)) {
        hop_step_result result =
            hop_leaseholder_step(&session->holder, step, hop_session_deadline(session));
        *was_lost |= result == HOP_STEP_LOST;
        if (!should_repeat(session, result, &left, &status))
            return status;
    }
    return hop_session_time_out(session);
}

hop_client_status hop_session_offer(hop_session *session, Twohop__Wire__Message *message) {
    patience left = {.deadline_ms = hop_session_deadline(session)};
    hop_client_status status = HOP_CLIENT_OK;
    while (hop_leaseholder_await_ready(&session->holder, left.deadline_ms)) {
        hop_step_result result =
            hop_leaseholder_offer(&session->holder, message, hop_session_deadline(session));
        if (result == HOP_STEP_LOST) {
            hop_explain_lost_offer(&session->error);
            return HOP_CLIENT_OUTCOME_UNKNOWN;
        }
        if (!should_repeat(session, result, &left, &status))
            return status;
    }
    return hop_session_time_out(session);
}

hop_client_status hop_session_resolve(hop_session *session, hop_doubt *doubt,
                                      uint64_t deadline_ms) {
    hop_leaseholder *holder = &session->holder;
    bool is_ready = hop_leaseholder_await_ready(holder, deadline_ms);
    if (hop_doubt_is_final(session, *doubt)) {
        hop_error_set(&session->error, HOP_OUTCOME_UNKNOWN,
                      "outcome unknown: the engine has forgotten this session, so nobody can tell "
                      "whether its last commit has taken effect");
        return HOP_CLIENT_OUTCOME_UNKNOWN;
    }
    if (!is_ready) {
        explain(session, HOP_OUTCOME_UNKNOWN, holder->obstacle.text);
        hop_error_prefix(&session->error, "outcome unknown");
        return HOP_CLIENT_OUTCOME_UNKNOWN;
    }
    bool has_taken_effect = holder->committed_through >= doubt->number;
    *doubt = (hop_doubt){0};
    return has_taken_effect ? HOP_CLIENT_OK : HOP_CLIENT_ROLLED_BACK;
}

/* Returns HOP_STEP_LOST only if the doubt remains. */
static hop_step_result try_commit(hop_session *session, Twohop__Wire__Step__Commit *commit,
                                  hop_doubt *doubt) {
    Twohop__Wire__Step step = TWOHOP__WIRE__STEP__INIT;
    step.kind_case = TWOHOP__WIRE__STEP__KIND_COMMIT;
    step.commit = commit;
    commit->number = ++session->commit_count;
    hop_doubt if_lost = {commit->number, session->holder.forgotten_count};
    uint64_t deadline_ms = hop_session_deadline(session);
    hop_step_result result = hop_leaseholder_step(&session->holder, &step, deadline_ms);
    if (result != HOP_STEP_LOST)
        return result;
    *doubt = if_lost;
    hop_client_status status = hop_session_resolve(session, doubt, deadline_ms);
    if (status == HOP_CLIENT_OUTCOME_UNKNOWN)
        return HOP_STEP_LOST;
    return status == HOP_CLIENT_OK ? HOP_STEP_DONE : HOP_STEP_VOID;
}

static bool has_lost_tokens(const hop_session *session, const Twohop__Wire__Step__Commit *commit,
                            uint64_t lease) {
    return commit->n_acknowledged > 0 && lease != session->holder.lease;
}

hop_client_status hop_session_run_commit(hop_session *session, Twohop__Wire__Step__Commit *commit,
                                         uint64_t lease, hop_doubt *doubt) {
    patience left = {.deadline_ms = hop_session_deadline(session)};
    hop_client_status status = HOP_CLIENT_OK;
    *doubt = (hop_doubt){0};
    while (!has_lost_tokens(session, commit, lease)) {
        if (!hop_leaseholder_await_ready(&session->holder, left.deadline_ms))
            return hop_session_time_out(session);
        if (has_lost_tokens(session, commit, lease))
            break;
        hop_step_result result = try_commit(session, commit, doubt);
        if (result == HOP_STEP_LOST)
            return HOP_CLIENT_OUTCOME_UNKNOWN;
        if (result == HOP_STEP_VOID && commit->n_acknowledged > 0)
            break;
        if (!should_repeat(session, result, &left, &status))
            return status;
    }
    return explain_lost_lease(session);
}

hop_client_status hop_session_run_xa(hop_session *session, Twohop__Wire__Step__Xa *request,
                                     uint64_t lease) {
    Twohop__Wire__Step step = TWOHOP__WIRE__STEP__INIT;
    step.kind_case = TWOHOP__WIRE__STEP__KIND_XA;
    step.xa = request;
    patience left = {.deadline_ms = hop_session_deadline(session)};
    hop_client_status status = HOP_CLIENT_OK;
    while (hop_leaseholder_await_ready(&session->holder, left.deadline_ms)) {
        if (request->work != NULL && has_lost_tokens(session, request->work, lease))
            return explain_lost_lease(session);
        hop_step_result result =
            hop_leaseholder_step(&session->holder, &step, hop_session_deadline(session));
        if (result == HOP_STEP_LOST) {
            hop_error_set(&session->error, HOP_OUTCOME_UNKNOWN,
                          "outcome unknown: the connection was lost before the engine answered");
            return HOP_CLIENT_OUTCOME_UNKNOWN;
        }
        if (!should_repeat(session, result, &left, &status))
            return status;
    }
    return hop_session_time_out(session);
}
