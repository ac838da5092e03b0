/* What the store remembers of requests, so that a caller that runs again finds them and their
 * answers.
 *
 * A unit of work leaves an Asked for each send that it commits ahead of its outcome. A request also
 * has a Request, for as long as anybody cares how it ends. Both go when the caller's message does.
 * A request that has lost its Request runs on like a one-way message. */
#pragma once

#include "runtime/schema/answer.h"
#include "runtime/store/store.h"
#include "twohop/store.pb-c.h"

typedef Twohop__Store__Request hop_request;

/* What a send is known by, on every attempt of its caller. */
typedef struct {
    uint64_t caller; /* The number of its message. */
    uint64_t fingerprint;
    uint64_t occurrence;
} hop_asking;

/* Returns whether it has been asked before, and gives the request's number; 0 if it was one-way. */
HOP_MUST_USE bool hop_asked_find(hop_transaction *transaction, hop_asking asking, uint64_t *number);
void hop_asked_save(hop_transaction *transaction, hop_asking asking, uint64_t number);

/* Returns NULL if there is none. One that was damaged has an exception for its answer. */
hop_request *hop_request_find(hop_transaction *transaction, uint64_t number);
void hop_request_save(hop_transaction *transaction, uint64_t number, const hop_request *request);
void hop_request_forget(hop_transaction *transaction, uint64_t number);

/* Keeps `answer` if the caller may come back for it. Returns whether anybody cared. */
bool hop_request_end(hop_transaction *transaction, uint64_t number, const hop_answer *answer);

/* For a caller that will not run again. */
void hop_requests_release(hop_transaction *transaction, uint64_t caller);

/* The same for every caller that was an unstored call, none of which outlives its engine. */
void hop_requests_release_calls(hop_transaction *transaction);
