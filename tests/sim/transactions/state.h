/* The scenario of distributed transactions. Managers bring tagged messages in through XA branches,
 * and move them from a queue to the export. A handler adds a row to the tag's databases, and passes
 * it on to a queue that nobody reads. */
#pragma once

#include "runtime/engine/transactions/databases.h"
#include "tests/sim/state.h"
#include "twohop/wire.pb-c.h"

#define SIM_MOST_TAGS 150
#define SIM_MANAGER_COUNT 2
#define SIM_DATABASE_COUNT 2

typedef enum { SIM_NOWHERE, SIM_AT_WORK, SIM_AT_HANDLER, SIM_AT_END, SIM_GIVEN_UP } sim_station;

/* What the managers and operators know of an XA branch. */
typedef struct {
    char *name;
    bool is_prepared;
    bool may_commit; /* Somebody has asked for that, and nobody has been told of a rollback. */
    bool may_roll_back;
    bool has_appeared; /* The store shows its sends. */
} sim_xa_branch;

typedef struct {
    sim_xa_branch *sender;
    const sim_xa_branch *receiver; /* The last that has been prepared with it. */
    sim_station station;           /* As of the last commit. */
    uint64_t committed_run;        /* The run of its handler that has a row, or 0. */
    bool has_row[SIM_DATABASE_COUNT];
} sim_parcel;

typedef enum { SIM_COMING, SIM_PREPARED, SIM_COMMITTED, SIM_ROLLED_BACK } sim_branch_state;

typedef struct {
    size_t database; /* The simulator's own number for it, which no descriptor changes. */
    hop_branch_name name;
    sim_branch_state state;
    sim_tag tag; /* 0 if it is not the engine's to touch. */
    uint64_t run;
} sim_database_branch;

typedef struct {
    hop_database_report report;
    size_t database;
    bool is_carried_out;
    bool is_orphan; /* Its engine has ended. */
} sim_commission;

typedef struct {
    hop_task task;
    simulation *run;
    Twohop__Wire__Request *request; /* The one that awaits its reply, or NULL. */
    char *producer;
    uint64_t lease;
    uint64_t step_count;
    uint64_t received_count;
    bool is_subscribed;
    uint64_t *tokens; /* What it holds, and has not given to a branch. */
    sim_tag *tags;
    size_t token_count;
    size_t tag_count;

    sim_xa_branch *branch; /* May be NULL. */
    Twohop__Wire__Step__Xa__Verb next_verb;
    sim_tag *moved; /* By that branch. */
    size_t moved_count;
    Twohop__Wire__Reply welcome;
} sim_manager;

struct sim_transactions {
    sim_parcel parcels[SIM_MOST_TAGS + 1];
    sim_tag last_tag;
    sim_manager managers[SIM_MANAGER_COUNT];
    size_t xa_branch_count;

    hop_delivery *deliveries; /* Those that the workers have. */
    size_t delivery_count;
    uint64_t run_count;
    sim_database_branch *branches;
    size_t branch_count;
    sim_commission *commissions;
    size_t commission_count;
    bool is_down[SIM_DATABASE_COUNT];
};

static inline bool sim_tag_uses(sim_tag tag, size_t database) {
    return (tag >> database & 1) != 0;
}

/* databases.c */
size_t sim_database_at(const simulation *self, size_t index);
void sim_databases_attach(simulation *self);
void sim_databases_lose_engine(simulation *self);
void sim_prepare(simulation *self, sim_database_branch branch);
void sim_serve_database(simulation *self);
void sim_switch_database(simulation *self);
size_t sim_own_prepared_count(const simulation *self);

/* handlers.c */
hop_consumer sim_enlisting_workers_start(simulation *self);
void sim_enlisting_workers_stop(simulation *self);
void sim_enlisting_workers_die(simulation *self);
void sim_enlisting_work(simulation *self);

/* managers.c */
void sim_manager_act(sim_manager *manager);
void sim_manager_lose_engine(sim_manager *manager);
void sim_manage(simulation *self);
void sim_decide_heuristically(simulation *self);
