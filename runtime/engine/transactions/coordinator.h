/* What the engine asks of its databases, and when.
 *
 * A branch that has a commit record is committed, again and again until its database says that it
 * is gone. Any other is presumed aborted: surveys find those that have no delivery running either,
 * and roll them back. A survey is also the probe of a database that has failed.
 *
 * Only a module with `databases` has a coordinator. Each function here does nothing without one. */
#pragma once

#include "runtime/base/bounds.h"
#include "runtime/engine/transactions/databases.h"
#include "runtime/engine/turn.h"

#include <sys/queue.h>

typedef struct {
    size_t database;
    uint32_t number;
    enum { HOP_BRANCH_DUE, HOP_BRANCH_ORDERED, HOP_BRANCH_COMMITTED } progress;
    bool may_have_committed; /* By an earlier order, or in an earlier run. */
} hop_decided_branch;

/* A unit of work that has a commit record. It is one piece of the heap. */
typedef struct hop_decided_unit {
    TAILQ_ENTRY(hop_decided_unit) link;
    hop_branch_name name; /* Without a number. After a restart its token is not that below. */
    uint64_t token;
    hop_decided_branch branches[HOP_MAX_DATABASES];
    size_t branch_count;
    size_t outcome_size;
    uint8_t outcome[];
} hop_decided_unit;

/* In the first turn of a run, once that has its start number. */
void hop_coordinator_open(hop_turn *turn);
void hop_coordinator_free(hop_coordinator *coordinator);

/* Takes over a unit whose commit record is on disk. Once all of its branches have committed, its
 * outcome is put before the engine again, as one without databases. */
void hop_coordinator_add(hop_coordinator *coordinator, hop_decided_unit *unit);

/* The unit of a dispatch that is decided; and its end. */
hop_decided_unit *hop_coordinator_unit(const hop_coordinator *coordinator, uint64_t token);
void hop_coordinator_remove(hop_coordinator *coordinator, uint64_t token);

/* For each outcome as it is reported. */
void hop_coordinator_note_outcome(hop_engine *engine, hop_listener *listener,
                                  const hop_outcome *outcome);

/* After a turn: orders the surveys that are due. */
void hop_coordinator_tend(hop_coordinator *coordinator, uint64_t tick);
uint64_t hop_coordinator_next_tick(const hop_coordinator *coordinator);

/* How many more deliveries `listener`, which has enlisted before, may have out, so that the server
 * does not run out of prepared transactions. */
uint64_t hop_coordinator_room(const hop_coordinator *coordinator, const hop_listener *listener);

/* Why a database does not answer, or NULL. */
const char *hop_coordinator_outage(const hop_coordinator *coordinator, size_t database_index);

/* The same, for any that a unit of `listener` waits for. */
const char *hop_coordinator_outage_of(const hop_coordinator *coordinator,
                                      const hop_listener *listener);
