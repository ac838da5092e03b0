#include "runtime/sessions/xa_table.h"

static hop_xa_move answer(hop_xa_standing standing, Twohop__Wire__XaCode code) {
    return (hop_xa_move){code, HOP_XA_NOTHING, standing.association};
}

static hop_xa_move succeed(hop_xa_effect effect, hop_association association) {
    return (hop_xa_move){HOP_XA_CODE(OK), effect, association};
}

static bool is_rolled_back(hop_xa_state state) {
    return state == HOP_XA_STATE(FAILED) || state == HOP_XA_STATE(TIMED_OUT);
}

static hop_xa_move tell_of_rollback(hop_xa_state state, hop_xa_effect effect) {
    return (hop_xa_move){state == HOP_XA_STATE(TIMED_OUT) ? HOP_XA_CODE(TIMED_OUT)
                                                          : HOP_XA_CODE(ROLLED_BACK),
                         effect, HOP_NOT_ASSOCIATED};
}

static bool fits_association(hop_xa_verb verb, hop_association association) {
    if (verb == HOP_XA_VERB(JOIN))
        return association == HOP_NOT_ASSOCIATED;
    if (verb == HOP_XA_VERB(RESUME))
        return association == HOP_ASSOCIATION_SUSPENDED;
    return verb == HOP_XA_VERB(SUSPEND) ? association == HOP_ASSOCIATED
                                        : association != HOP_NOT_ASSOCIATED;
}

static hop_xa_move change_association(hop_xa_verb verb, hop_xa_standing standing) {
    if (!fits_association(verb, standing.association))
        return answer(standing, HOP_XA_CODE(OUT_OF_SEQUENCE));
    if (is_rolled_back(standing.state))
        return tell_of_rollback(standing.state, HOP_XA_NOTHING);
    if (standing.state != HOP_XA_STATE(OPEN))
        return answer(standing, HOP_XA_CODE(OUT_OF_SEQUENCE));
    switch (verb) {
    case HOP_XA_VERB(SUSPEND):
        return succeed(HOP_XA_TAKE_WORK, HOP_ASSOCIATION_SUSPENDED);
    case HOP_XA_VERB(END):
        return succeed(HOP_XA_TAKE_WORK, HOP_NOT_ASSOCIATED);
    case HOP_XA_VERB(FAIL):
        return tell_of_rollback(HOP_XA_STATE(FAILED), HOP_XA_FAIL);
    default:
        return succeed(HOP_XA_NOTHING, HOP_ASSOCIATED);
    }
}

static hop_xa_move close_work(hop_xa_verb verb, hop_xa_standing standing) {
    if (is_rolled_back(standing.state))
        return tell_of_rollback(standing.state, HOP_XA_FORGET);
    if (standing.state != HOP_XA_STATE(OPEN) || standing.has_associations)
        return answer(standing, HOP_XA_CODE(OUT_OF_SEQUENCE));
    if (verb == HOP_XA_VERB(COMMIT_IN_ONE_PHASE))
        return succeed(HOP_XA_COMMIT, HOP_NOT_ASSOCIATED);
    return standing.has_work
               ? succeed(HOP_XA_PREPARE, HOP_NOT_ASSOCIATED)
               : (hop_xa_move){HOP_XA_CODE(READ_ONLY), HOP_XA_FORGET, HOP_NOT_ASSOCIATED};
}

/* A rollback does not wait for associations, whose sessions may be gone. */
static hop_xa_move decide(hop_xa_verb verb, hop_xa_standing standing) {
    if (standing.state == HOP_XA_STATE(HEURISTICALLY_COMMITTED))
        return answer(standing, HOP_XA_CODE(HEURISTICALLY_COMMITTED));
    if (standing.state == HOP_XA_STATE(HEURISTICALLY_ROLLED_BACK))
        return answer(standing, HOP_XA_CODE(HEURISTICALLY_ROLLED_BACK));
    if (verb == HOP_XA_VERB(COMMIT))
        return standing.state == HOP_XA_STATE(PREPARED)
                   ? succeed(HOP_XA_COMMIT, HOP_NOT_ASSOCIATED)
                   : answer(standing, HOP_XA_CODE(OUT_OF_SEQUENCE));
    return is_rolled_back(standing.state) ? tell_of_rollback(standing.state, HOP_XA_FORGET)
                                          : succeed(HOP_XA_ROLL_BACK, HOP_NOT_ASSOCIATED);
}

hop_xa_move hop_xa_move_for(hop_xa_verb verb, hop_xa_standing standing) {
    if (verb == HOP_XA_VERB(START))
        return standing.exists ? answer(standing, HOP_XA_CODE(DUPLICATE))
                               : succeed(HOP_XA_BEGIN, HOP_ASSOCIATED);
    if (!standing.exists)
        return answer(standing, HOP_XA_CODE(UNKNOWN));
    switch (verb) {
    case HOP_XA_VERB(PREPARE):
    case HOP_XA_VERB(COMMIT_IN_ONE_PHASE):
        return close_work(verb, standing);
    case HOP_XA_VERB(COMMIT):
    case HOP_XA_VERB(ROLL_BACK):
        return decide(verb, standing);
    case HOP_XA_VERB(FORGET):
        return hop_xa_is_heuristic(standing.state) ? succeed(HOP_XA_FORGET, HOP_NOT_ASSOCIATED)
                                                   : answer(standing, HOP_XA_CODE(UNKNOWN));
    default:
        return change_association(verb, standing);
    }
}
