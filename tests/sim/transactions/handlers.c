/* Workers that prepare their branches, or fail or die on the way there. */
#include "runtime/base/bounds.h"
#include "tests/sim/transactions/state.h"
#include "tests/support/plain_consumer.h"

#include <inttypes.h>

#define ROOM 4
#define RESULT(name) TWOHOP__WORKER__OUTCOME__RESULT__##name

static hop_room room(void *argument, size_t destination) {
    (void)destination;
    const simulation *self = argument;
    return (hop_room){ROOM - hop_min(ROOM, self->transactions->delivery_count), SIZE_MAX};
}

static void deliver(void *argument, const hop_delivery *delivery) {
    simulation *self = argument;
    sim_transactions *all = self->transactions;
    sim_tag tag = sim_tag_of(delivery->payload, &self->arena);
    sim_trace(&self->journal, "m%" PRIu32 " goes to a worker", tag);
    sim_require(&self->journal, all->parcels[tag].committed_run == 0,
                "m%" PRIu32 " runs again, and has a row", tag);
    hop_delivery kept = *delivery;
    kept.payload = sim_job_of(self, tag);
    HOP_PUSH(&self->arena, all->deliveries, all->delivery_count, kept);
}

/* A unit that does not succeed has got any part of the way. */
static void prepare_branches(simulation *self, hop_outcome *outcome, sim_tag tag) {
    sim_database_branch branch = {.name = hop_engine_branch_origin(self->engine),
                                  .tag = tag,
                                  .run = ++self->transactions->run_count};
    branch.name.token = outcome->token;
    bool succeeds = outcome->result == RESULT(DONE);
    for (uint32_t index = 0; index < SIM_DATABASE_COUNT; index++) {
        branch.database = sim_database_at(self, index);
        branch.name.number = index;
        branch.state = succeeds || sim_mishap(self, 60) ? SIM_PREPARED : SIM_COMING;
        if (!sim_tag_uses(tag, branch.database) || (!succeeds && sim_mishap(self, 30)))
            continue;
        sim_prepare(self, branch);
        if (succeeds)
            HOP_PUSH(&self->arena, outcome->databases, outcome->n_databases, index);
    }
}

static hop_outcome *run(simulation *self, size_t index, Twohop__Worker__Outcome__Result result) {
    sim_transactions *all = self->transactions;
    hop_delivery delivery = all->deliveries[index];
    all->deliveries[index] = all->deliveries[--all->delivery_count];
    sim_tag tag = sim_tag_of(delivery.payload, &self->arena);
    sim_trace(&self->journal, "m%" PRIu32 " ends with the result %d", tag, (int)result);

    hop_outcome *outcome = sim_plain_outcome(self, &delivery, result);
    if (result != RESULT(NOT_BEGUN))
        prepare_branches(self, outcome, tag);
    return outcome;
}

static void run_and_report(simulation *self, Twohop__Worker__Outcome__Result result) {
    size_t index = sim_below(self, self->transactions->delivery_count);
    hop_engine_report(self->engine, run(self, index, result));
    self->turn_due_ms = 0;
}

hop_consumer sim_enlisting_workers_start(simulation *self) {
    static const hop_consumer_operations operations = {.room = room,
                                                       .deliver = deliver,
                                                       .recall = recall_nothing,
                                                       .respond = ignore_response,
                                                       .obstacle = no_obstacle,
                                                       .worker_count = one_worker};
    sim_databases_attach(self);
    return (hop_consumer){&operations, self};
}

void sim_enlisting_work(simulation *self) {
    if (self->transactions->delivery_count > 0)
        run_and_report(self, sim_mishap(self, 25) ? RESULT(FAILED) : RESULT(DONE));
}

void sim_enlisting_workers_stop(simulation *self) {
    static const Twohop__Worker__Outcome__Result results[] = {RESULT(DONE), RESULT(INTERRUPTED),
                                                              RESULT(NOT_BEGUN)};
    while (self->transactions->delivery_count > 0)
        run_and_report(self, results[sim_below(self, HOP_COUNT(results))]);
}

void sim_enlisting_workers_die(simulation *self) {
    while (self->transactions->delivery_count > 0)
        run(self, 0, sim_mishap(self, 50) ? RESULT(DONE) : RESULT(INTERRUPTED));
}
