/* The decision of a unit of work that has prepared branches in databases.
 *
 *   prepared ─a turn─▶ decided ─the databases commit─▶ committed ─a turn─▶ settled
 *
 * The first turn stores the whole outcome in a commit record, and locks the message. The second
 * settles it like any other, and removes the record. In between its dispatch goes on, so its sends,
 * its answer and the next message of its key all wait, and no other part has to know why. A start
 * makes a dispatch again for each record that it finds. */
#pragma once

#include "runtime/engine/turn.h"

typedef Twohop__Store__CommitRecord hop_commit_record;

static inline bool hop_outcome_is_prepared(const hop_outcome *outcome) {
    return outcome->n_databases > 0 && outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__DONE;
}

/* In place of settling such an outcome. */
void hop_decide(hop_turn *turn, const hop_dispatch *dispatch, const hop_outcome *outcome);

/* Once the turn has committed: passes what it has decided to the coordinator. */
void hop_decisions_pass_on(const hop_turn *turn);

/* Along with settling the outcome of a dispatch that is decided. */
void hop_decision_erase(hop_turn *turn, uint64_t token);

/* Walks the records from a key that starts as hop_key_alone(HOP_KEY_COMMIT). NULL at the end. */
hop_commit_record *hop_commit_record_next(hop_transaction *transaction, hop_store_key *key);

/* NULL for a record that has been damaged. */
hop_outcome *hop_commit_record_outcome(const hop_commit_record *record, hop_arena *arena);

/* At a start, before anything is deployed: fails with HOP_CONFLICT if the descriptor has lost a
 * database or a destination that a transaction still needs. */
HOP_MUST_USE bool hop_decisions_check(hop_engine *engine, hop_error *error);

/* In the turn that opens the coordinator. */
void hop_decisions_resume(hop_turn *turn);
