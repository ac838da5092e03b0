#include "runtime/engine/commits.h"

#include "runtime/destinations/producers.h"
#include "runtime/engine/admission.h"
#include "runtime/engine/leases.h"
#include "runtime/engine/pressure.h"
#include "runtime/engine/room.h"
#include "runtime/engine/settlement.h"

#include <inttypes.h>

typedef Twohop__Wire__Step__Commit commit_request;

static bool check_number(const hop_producer *producer, uint64_t number, hop_error *error) {
    if (producer == NULL)
        return hop_error_set(error, HOP_INVALID, "the session has given its producer id back");
    return number > producer->stored_through ||
           hop_error_set(error, HOP_INVALID,
                         "the session has committed through %" PRIu64 " already",
                         producer->stored_through);
}

static bool is_settled(const hop_turn *turn, const hop_dispatch *dispatch) {
    return dispatch->settled_in_turn == turn->engine->turn_number;
}

static bool check_tokens(const hop_turn *turn, const hop_lease *lease, const commit_request *commit,
                         hop_error *error) {
    for (size_t index = 0; index < commit->n_acknowledged; index++) {
        const hop_dispatch *dispatch =
            hop_lease_dispatch(turn->engine, lease, commit->acknowledged[index]);
        if (dispatch == NULL || is_settled(turn, dispatch))
            return hop_error_set(error, HOP_INVALID,
                                 "it acknowledges a delivery that is not out with this session");
    }
    return true;
}

/* A destination that is not full takes all of them, or a large transaction might never fit. */
static bool plan_sends(hop_turn *turn, const commit_request *commit, hop_planned_send *sends,
                       hop_error *error) {
    if (commit->n_messages == 0)
        return true;
    hop_intake_room room = hop_room_for_intake(turn);
    const char *wait_reason = NULL;
    for (size_t index = 0; index < commit->n_messages; index++) {
        hop_planned_send *send = &sends[index];
        send->entrance =
            hop_admit(turn->engine, commit->messages[index], &send->parcel, turn->arena, error);
        if (send->entrance == NULL)
            return false;
        if (wait_reason == NULL)
            wait_reason = hop_pressure_refusal(turn->engine, send->entrance, turn->arena);
        if (wait_reason == NULL)
            wait_reason =
                hop_room_take(&room, send->parcel.payload.size + send->parcel.headers.size);
    }
    return wait_reason == NULL || hop_error_set(error, HOP_CONFLICT, "%s", wait_reason);
}

hop_planned_send *hop_commit_plan(hop_turn *turn, const hop_lease *lease,
                                  const commit_request *commit, hop_error *error) {
    hop_planned_send *sends = HOP_NEW_ARRAY(turn->arena, hop_planned_send, commit->n_messages);
    return check_tokens(turn, lease, commit, error) && plan_sends(turn, commit, sends, error)
               ? sends
               : NULL;
}

const hop_outcome *hop_commit_end_delivery(hop_turn *turn, uint64_t token) {
    hop_dispatch *dispatch = hop_dispatches_find(&turn->engine->dispatches, token);
    if (is_settled(turn, dispatch))
        return NULL;
    dispatch->settled_in_turn = turn->engine->turn_number;
    hop_outcome *outcome = hop_arena_message(turn->arena, &twohop__worker__outcome__descriptor);
    outcome->token = token;
    HOP_PUSH(turn->arena, turn->acknowledgements, turn->acknowledgement_count, outcome);
    return outcome;
}

bool hop_commit_apply(hop_turn *turn, const hop_lease *lease, const commit_request *commit,
                      hop_error *error) {
    hop_producer *producer =
        commit->number == 0 ? NULL : hop_producers_find(turn->transaction, lease->producer);
    if (commit->number != 0 && !check_number(producer, commit->number, error))
        return false;
    const hop_planned_send *sends = hop_commit_plan(turn, lease, commit, error);
    if (sends == NULL)
        return false;

    for (size_t index = 0; index < commit->n_acknowledged; index++) {
        const hop_outcome *outcome = hop_commit_end_delivery(turn, commit->acknowledged[index]);
        if (outcome != NULL)
            hop_settle(turn, outcome);
    }
    for (size_t index = 0; index < commit->n_messages; index++)
        hop_turn_send(turn, sends[index].entrance->queue, &sends[index].parcel);
    if (producer != NULL) {
        producer->stored_through = commit->number;
        hop_producers_save(turn->transaction, lease->producer, producer, turn->now.tick);
    }
    return true;
}
