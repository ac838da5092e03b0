/* A two-way message from its placing to its answer, which goes to a waiter, a callback, a reply
 * destination or a failed event. */
#pragma once

#include "runtime/destinations/requests.h"
#include "runtime/engine/turn.h"

/* A request, as its caller finds it. */
typedef struct {
    uint64_t number;
    uint64_t position;
    const hop_answer *answer; /* NULL while it is pending. */
} hop_placing;

/* Whether there is one, and it has its answer or can still get one. */
static inline bool hop_placing_is_good(hop_placing placing) {
    return placing.number != 0 &&
           (placing.answer == NULL || !hop_answer_is_failure(placing.answer));
}

/* Queues a request, unless `asking` has made a good one. `asking`
 * is NULL for a caller that never comes back. */
hop_placing hop_request_place(hop_turn *turn, const hop_asking *asking, const hop_listener *target,
                              hop_parcel parcel);

/* Finds the request that `asking` has made, and takes back its abandonment. The number is 0 if
 * there is none. */
hop_placing hop_request_claim(hop_turn *turn, hop_asking asking);

bool hop_request_is_abandoned(hop_turn *turn, const hop_message *message);

/* Passes on the answer to a message that wants one. Returns whether a caller has cared to wait. */
bool hop_answer_message(hop_turn *turn, const hop_message *message, const hop_answer *answer);

/* What a caller is told of a system exception. */
HOP_NEVER_NULL hop_answer *hop_answer_of_exception(Twohop__Reason reason, const char *error,
                                                   hop_arena *arena);

/* Commits a send of a unit of work. */
void hop_send_commit(hop_turn *turn, const Twohop__Worker__Send *send);

/* The second has a copy of its callback too, if it has one, as the store names the caller. */
hop_parcel hop_parcel_of_send(const Twohop__Worker__Send *send);
hop_parcel hop_parcel_with_callback(hop_turn *turn, const Twohop__Worker__Send *send);
