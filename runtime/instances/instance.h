/* An instance: a key with state. It lives in the record of its line, and once it has ended, in
 * tracking. Nothing of it is in memory between turns. */
#pragma once

#include "runtime/destinations/timeline.h"
#include "runtime/instances/life_cycle.h"
#include "twohop/store.pb-c.h"

typedef Twohop__Store__Instance hop_instance;
typedef Twohop__Store__Instance__Standing hop_standing;
#define HOP_STANDING(name) TWOHOP__STORE__INSTANCE__STANDING__##name
#define HOP_PENDING(name) TWOHOP__STORE__INSTANCE__PENDING__##name

/* Returns one with a number of its own, in the transaction's arena. */
HOP_NEVER_NULL hop_instance *hop_instance_new(hop_transaction *transaction, hop_moment now);

/* Gives the state, in that arena. Returns false if the store has lost it. */
HOP_MUST_USE bool hop_instance_state(hop_transaction *transaction, const hop_instance *instance,
                                     hop_bytes *state);

/* A large state is a record of its own, so that a message that joins the line does not write it
 * again. The instance may refer to `state`, and still has to be saved. */
void hop_instance_set_state(hop_transaction *transaction, hop_instance *instance, hop_bytes state);

/* Returns HOP_PHASE_NONE for one that runs, whose line has to tell. */
hop_phase hop_instance_phase(const hop_instance *instance);
