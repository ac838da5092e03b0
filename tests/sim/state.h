/* One run, for the parts of the simulator. */
#pragma once

#include "runtime/base/random.h"
#include "runtime/engine/engine.h"
#include "tests/sim/journal.h"
#include "tests/sim/model.h"
#include "tests/support/fake_clock.h"
#include "tests/support/watched_store.h"
#include "twohop/admin.pb-c.h"

typedef struct sim_network sim_network;
typedef struct sim_producers sim_producers;
typedef struct sim_workers sim_workers;

typedef struct sim_messaging sim_messaging;
typedef struct sim_instances sim_instances;
typedef struct sim_broker sim_broker;
typedef struct sim_transactions sim_transactions;
typedef struct simulation simulation;

typedef struct {
    void (*take)(simulation *self);
    unsigned weight;
    bool is_optional; /* Some runs go without it, so that the others are seen in full force. */
} sim_step;

/* What a run is about: its modules, who acts on them, and the model that judges it. */
typedef struct {
    const char *const *descriptors; /* The first has no quota. */
    size_t descriptor_count;
    const sim_step *steps;
    size_t step_count;

    void (*begin)(simulation *self);
    void (*see_commit)(simulation *self);
    void (*see_turn)(simulation *self); /* May be NULL. */
    void (*see_stop)(simulation *self); /* Before the engine is closed. May be NULL. */
    void (*see_restart)(simulation *self, bool was_crash);
    hop_consumer (*start_workers)(simulation *self);
    void (*stop_workers)(simulation *self);
    void (*drain)(simulation *self); /* Once the faults have stopped. */
    void (*end)(simulation *self);   /* May be NULL. */
} sim_scenario;

extern const sim_scenario sim_handlers_scenario;
extern const sim_scenario sim_messaging_scenario;
extern const sim_scenario sim_instances_scenario;
extern const sim_scenario sim_broker_scenario;
extern const sim_scenario sim_transactions_scenario;

struct simulation {
    const sim_scenario *scenario;
    hop_arena arena;
    hop_random random;
    fake_clock clock;
    sim_journal journal;
    sim_model *model;

    const sim_modules *modules;
    const hop_assembly *assembly;
    size_t descriptor_index; /* Of that assembly. */
    hop_store *store;
    hop_engine *engine;
    uint64_t turn_due_ms; /* On the steady clock. As in the host, any input makes it now. */

    sim_producers *producers;
    sim_workers *workers;
    sim_network *network;
    sim_messaging *messaging; /* Each is NULL in the other scenarios. */
    sim_instances *instances;
    sim_broker *broker;
    sim_transactions *transactions;

    uint64_t batch_count; /* Of those that have been asked for. */
    bool is_calm;         /* The faults have stopped. */
    store_watch watch;
    unsigned failing_commit_percent;
    size_t largest_commit;
    /* The engine is dead once it has made this many more commits. Nothing leaves it from then on.
     */
    uint64_t commits_to_live;
};

static inline uint64_t sim_below(simulation *self, uint64_t limit) {
    return hop_random_next(&self->random) % limit;
}

/* Never true once the run is calm. */
static inline bool sim_mishap(simulation *self, unsigned percent) {
    return sim_below(self, 100) < percent && !self->is_calm;
}

static inline void sim_submit(simulation *self, hop_task *task) {
    hop_engine_submit(self->engine, task);
    self->turn_due_ms = 0;
}

/* modules.c */
const sim_scenario *sim_scenario_of(uint64_t seed);
const hop_assembly *sim_pick_assembly(simulation *self);

/* modules.c: what an operator does for a link whose receiver stays full. */
void sim_lift_quota(simulation *self);

/* handlers_scenario.c: makes a message for the model to track, and gives its payload and delay. */
sim_tag sim_new_message(simulation *self, hop_bytes *payload, uint64_t *delay_ms);

/* life.c: the engine's own life, and the machine's. */
void sim_boot(simulation *self);
/* Opens the store for the admin service alone. The caller closes `engine`. */
bool sim_open_stopped(simulation *self);

void sim_turn(simulation *self);
void sim_idle(simulation *self);
void sim_crash(simulation *self);
void sim_stop_in_order(simulation *self);
void sim_change_disk(simulation *self);
void sim_pass_time(simulation *self);
void sim_step_clock(simulation *self);

/* producers.c */
sim_producers *sim_producers_new(simulation *self);
void sim_produce(simulation *self);
void sim_repeat_request(simulation *self);

/* workers.c */
sim_workers *sim_workers_new(simulation *self);
hop_consumer sim_workers_start(simulation *self);
void sim_workers_stop(simulation *self);
bool sim_workers_are_busy(const simulation *self);
void sim_work(simulation *self);
void sim_report_stale(simulation *self);

/* sends.c: with a `parent` of 0 the model knows that they must never be stored. */
void sim_add_sends(simulation *self, hop_outcome *outcome, sim_tag parent, uint64_t count);
/* sends.c: a request that `caller` waits for, and its tag; or NULL if no component answers any. */
const hop_question *sim_new_question(simulation *self, sim_tag caller, uint64_t token,
                                     sim_tag *tag);
hop_bytes sim_job_of(simulation *self, sim_tag tag);
/* sends.c: a success passes the payload on to queue.done. A failure is of any kind. */
hop_outcome *sim_plain_outcome(simulation *self, const hop_delivery *delivery,
                               Twohop__Worker__Outcome__Result result);

/* network.c */
sim_network *sim_network_new(simulation *self);
void sim_network_restart(simulation *self);
void sim_carry(simulation *self);
bool sim_link_is_held(const simulation *self);
uint64_t sim_network_wait_ms(const simulation *self);

/* operators.c: a request of the admin service, which its owner embeds in a larger struct. */
typedef struct sim_errand sim_errand;
struct sim_errand {
    hop_task task;
    simulation *run;
    hop_bytes request;
    void (*prepare)(sim_errand *errand); /* Before each try. May be NULL. */
    /* `response` is NULL if it was refused, or its turn did not commit. */
    void (*conclude)(sim_errand *errand, const Twohop__Admin__Response *response);
    const Twohop__Admin__Response *response;
};

void sim_ask(simulation *self, sim_errand *errand, const Twohop__Admin__Request *request);
Twohop__Remedy__Order *sim_order_of(simulation *self, sim_happening action, size_t padding_size);
void sim_operate(simulation *self);
void sim_pause(simulation *self);
void sim_resume_all(simulation *self);

/* triage.c: the failure handler, which answers at once. Its notices are no messages of the model.
 */
bool sim_is_triage(const simulation *self, size_t component);
hop_outcome *sim_decide(simulation *self, const hop_delivery *notice);

/* batches.c: at the end, for the failed events that notices have become. */
void sim_discard_all(simulation *self);

/* batches.c: starts one, looks at one, or cancels one. */
void sim_tend_batches(simulation *self);
