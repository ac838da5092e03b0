#include "runtime/engine/transactions/branches.h"

#include "runtime/base/bounds.h"
#include "runtime/engine/leases.h"
#include "runtime/engine/transactions/branch_work.h"

/* How long one that has been rolled back waits to tell its transaction manager, which may be gone.
 */
#define LINGER_MS (UINT64_C(10) * 60 * 1000)

static void enter(hop_turn *turn, hop_branch branch, hop_xa_state state, uint64_t patience_ms) {
    branch.record->state = state;
    branch.record->changed_at_ms = turn->now.wall_ms;
    branch.record->deadline_tick = patience_ms == 0 ? 0 : turn->now.tick + patience_ms;
    if (patience_ms != 0)
        turn->branch_tick = hop_min(turn->branch_tick, branch.record->deadline_tick);
}

/* What a session has received and not yet handed over comes back with the end of its lease. One
 * that is `asking` gives it back by itself. */
static void end_leases(const hop_engine *engine, hop_branch branch, hop_lease_state end,
                       const hop_lease *asking) {
    for (hop_lease *lease = engine->leases; lease != NULL; lease = lease->next)
        if (lease != asking && lease->state == HOP_LEASE_LASTS &&
            hop_branch_standing(branch, lease->producer.number).association == HOP_ASSOCIATED)
            lease->state = end;
}

/* `asking` is NULL for an operator. */
static void roll_back(hop_turn *turn, hop_branch branch, const hop_lease *asking) {
    hop_branch_undo_work(turn, branch, TWOHOP__REASON__EXCEPTION, HOP_BRANCH_ROLLBACK_TEXT);
    end_leases(turn->engine, branch, HOP_LEASE_UNDONE, asking);
}

/* ---- Transaction managers */

static void recover(hop_turn *turn, Twohop__Wire__Stepped *reply) {
    for (hop_branch branch = {0}; hop_branch_next(turn->transaction, &branch);)
        if (branch.record->deadline_tick == 0 && branch.record->xid != NULL)
            HOP_PUSH(turn->arena, reply->recovered, reply->n_recovered, branch.record->xid);
}

static bool begin(hop_turn *turn, hop_branch *branch, const Twohop__Wire__Step__Xa *request,
                  hop_error *error) {
    if (request->timeout_ms == 0 || request->timeout_ms > HOP_MAX_DURATION_MS)
        return hop_error_set(error, HOP_INVALID, "a branch needs a time-out");
    if (!hop_branch_begin(turn->transaction, branch, request->xid, error))
        return false;
    enter(turn, *branch, HOP_XA_STATE(OPEN), request->timeout_ms);
    return true;
}

static bool apply(hop_turn *turn, hop_branch *branch, hop_xa_effect effect, const hop_lease *lease,
                  const Twohop__Wire__Step__Xa *request, hop_error *error) {
    switch (effect) {
    case HOP_XA_BEGIN:
        return begin(turn, branch, request, error);
    case HOP_XA_TAKE_WORK:
        return request->work == NULL ||
               hop_branch_take_work(turn, *branch, lease, request->work, error);
    case HOP_XA_FAIL:
        roll_back(turn, *branch, lease);
        enter(turn, *branch, HOP_XA_STATE(FAILED), LINGER_MS);
        return true;
    case HOP_XA_PREPARE:
        enter(turn, *branch, HOP_XA_STATE(PREPARED), 0);
        return true;
    case HOP_XA_COMMIT:
        hop_branch_commit_work(turn, *branch);
        return true;
    case HOP_XA_ROLL_BACK:
        roll_back(turn, *branch, lease);
        return true;
    default:
        return true;
    }
}

bool hop_branches_serve(hop_turn *turn, const hop_lease *lease,
                        const Twohop__Wire__Step__Xa *request, Twohop__Wire__Stepped *reply,
                        hop_error *error) {
    if ((unsigned)request->verb > HOP_XA_VERB(FORGET))
        return hop_error_set(error, HOP_INVALID, "the engine does not know this XA verb");
    if (request->verb == HOP_XA_VERB(RECOVER)) {
        recover(turn, reply);
        return true;
    }
    if (!hop_xid_check(request->xid, error))
        return false;

    hop_branch branch = hop_branch_find(turn->transaction, request->xid);
    hop_xa_standing standing = hop_branch_standing(branch, lease->producer.number);
    hop_xa_move move = hop_xa_move_for(request->verb, standing);
    if (!apply(turn, &branch, move.effect, lease, request, error))
        return false;
    reply->xa_code = move.code;
    if (move.effect >= HOP_XA_COMMIT) {
        hop_branch_forget(turn->transaction, branch);
    } else if (move.effect != HOP_XA_NOTHING || move.association != standing.association) {
        hop_branch_associate(branch, lease->producer.number, move.association, turn->arena);
        hop_branch_save(turn->transaction, branch);
    }
    return true;
}

/* ---- Time */

static void expire(hop_turn *turn, hop_branch branch) {
    if (branch.record->state != HOP_XA_STATE(OPEN)) {
        hop_branch_forget(turn->transaction, branch);
        return;
    }
    hop_branch_undo_work(turn, branch, TWOHOP__REASON__TIMEOUT, HOP_BRANCH_TIMEOUT_TEXT);
    end_leases(turn->engine, branch, HOP_LEASE_OVERDUE, NULL);
    enter(turn, branch, HOP_XA_STATE(TIMED_OUT), LINGER_MS);
    hop_branch_save(turn->transaction, branch);
    hop_turn_note(turn, (hop_log_line){.level = HOP_LEVEL_WARNING, .event = "transaction"}, NULL,
                  "XA branch %s has been rolled back, as it was not prepared in time",
                  hop_xid_format(branch.record->xid, turn->arena));
}

void hop_branches_expire(hop_turn *turn) {
    turn->branch_tick = HOP_NEVER;
    for (hop_branch branch = {0}; hop_branch_next(turn->transaction, &branch);) {
        uint64_t deadline_tick = branch.record->deadline_tick;
        if (deadline_tick == 0)
            continue;
        if (deadline_tick <= turn->now.tick && !hop_turn_is_full(turn))
            expire(turn, branch);
        else
            turn->branch_tick = hop_min(turn->branch_tick, deadline_tick);
    }
}

/* ---- Operators */

static bool check_undecided(hop_xa_state state, bool commits, hop_error *error) {
    if (state == HOP_XA_STATE(PREPARED) || (state == HOP_XA_STATE(OPEN) && !commits))
        return true;
    return hop_error_set(error, HOP_CONFLICT, "%s",
                         state == HOP_XA_STATE(OPEN)
                             ? "it is not prepared, so it can only be rolled back"
                             : "it has been decided already");
}

bool hop_branch_force(hop_turn *turn, hop_branch branch, bool commits, const char *who,
                      hop_error *error) {
    hop_xa_state state = branch.record->state;
    if (!check_undecided(state, commits, error))
        return false;
    if (commits)
        hop_branch_commit_work(turn, branch);
    else
        roll_back(turn, branch, NULL);

    /* Nothing has been promised of one that was not prepared, so that is no heuristic decision. */
    if (state == HOP_XA_STATE(OPEN))
        enter(turn, branch, HOP_XA_STATE(FAILED), LINGER_MS);
    else if (commits)
        enter(turn, branch, HOP_XA_STATE(HEURISTICALLY_COMMITTED), 0);
    else
        enter(turn, branch, HOP_XA_STATE(HEURISTICALLY_ROLLED_BACK), 0);
    branch.record->decided_by = (char *)who;
    hop_branch_save(turn->transaction, branch);
    return true;
}
