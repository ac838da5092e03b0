/* Databases that carry orders out late and in any order, go down, and lose their answers. */
#include "runtime/base/text.h"
#include "tests/sim/transactions/state.h"

#include <inttypes.h>

#define PREPARED_LIMIT 8
#define MUCH_LATER 1000

size_t sim_database_at(const simulation *self, size_t index) {
    return hop_text_equals(self->assembly->databases[index].name, "two");
}

void sim_prepare(simulation *self, sim_database_branch branch) {
    HOP_PUSH(&self->arena, self->transactions->branches, self->transactions->branch_count, branch);
}

static void order(void *argument, hop_database_order given) {
    simulation *self = argument;
    sim_commission commission = {.report.order = given,
                                 .database = sim_database_at(self, given.database)};
    if (self->commits_to_live != 0)
        HOP_PUSH(&self->arena, self->transactions->commissions,
                 self->transactions->commission_count, commission);
}

void sim_databases_attach(simulation *self) {
    hop_engine_attach_databases(self->engine, (hop_databases){order, self});
    if (self->transactions->branch_count > 0)
        return;
    hop_branch_name own = hop_engine_branch_origin(self->engine);
    hop_branch_name strangers[] = {{.store = own.store + 1, .epoch = 1, .token = 1},
                                   {.store = own.store, .epoch = own.epoch + MUCH_LATER}};
    for (size_t index = 0; index < HOP_COUNT(strangers); index++)
        sim_prepare(self, (sim_database_branch){.name = strangers[index], .state = SIM_PREPARED});
}

void sim_databases_lose_engine(simulation *self) {
    for (size_t index = 0; index < self->transactions->commission_count; index++)
        self->transactions->commissions[index].is_orphan = true;
}

static void survey(simulation *self, sim_commission *commission) {
    const sim_transactions *all = self->transactions;
    hop_branch_name *names = NULL;
    for (const sim_database_branch *each = all->branches; each < all->branches + all->branch_count;
         each++)
        if (each->database == commission->database && each->state == SIM_PREPARED)
            HOP_PUSH(&self->arena, names, commission->report.prepared_count, each->name);
    commission->report.prepared = names;
    commission->report.prepared_limit = PREPARED_LIMIT;
}

static sim_database_branch *find_branch(const simulation *self, const sim_commission *commission) {
    const sim_transactions *all = self->transactions;
    hop_branch_name name = commission->report.order.branch;
    for (sim_database_branch *each = all->branches; each < all->branches + all->branch_count;
         each++)
        if (each->database == commission->database && each->name.store == name.store &&
            each->name.epoch == name.epoch && each->name.token == name.token &&
            each->name.number == name.number)
            return each;
    return NULL;
}

static void commit(simulation *self, sim_database_branch *branch) {
    sim_parcel *parcel = &self->transactions->parcels[branch->tag];
    sim_note(&self->journal, SIM_BRANCH_COMMIT, "of m%" PRIu32, branch->tag);
    sim_require(&self->journal, parcel->committed_run == 0 || parcel->committed_run == branch->run,
                "m%" PRIu32 " has rows of two runs", branch->tag);
    if (branch->name.epoch < hop_engine_branch_origin(self->engine).epoch)
        sim_note(&self->journal, SIM_RESUMED_COMMIT, "of m%" PRIu32, branch->tag);
    parcel->committed_run = branch->run;
    parcel->has_row[branch->database] = true;
    branch->state = SIM_COMMITTED;
}

static void settle(simulation *self, sim_commission *commission) {
    sim_database_branch *branch = find_branch(self, commission);
    bool commits = commission->report.order.verb == HOP_COMMIT_BRANCH;
    if (branch == NULL || branch->tag == 0) {
        sim_require(&self->journal, false, "a branch is settled that is not the engine's");
        return;
    }
    sim_require(&self->journal,
                !commits || branch->state == SIM_PREPARED || branch->state == SIM_COMMITTED,
                "a branch of m%" PRIu32 " is to commit, and is not there", branch->tag);
    commission->report.was_gone = branch->state != SIM_PREPARED;
    if (commission->report.was_gone)
        return;
    if (commits) {
        commit(self, branch);
        return;
    }
    sim_note(&self->journal, SIM_BRANCH_ROLLBACK, "of m%" PRIu32, branch->tag);
    branch->state = SIM_ROLLED_BACK;
}

static void carry_out(simulation *self, sim_commission *commission) {
    bool is_down = self->transactions->is_down[commission->database] && !self->is_calm;
    commission->is_carried_out = true;
    if (!is_down && commission->report.order.verb == HOP_SURVEY)
        survey(self, commission);
    else if (!is_down)
        settle(self, commission);
    if (is_down || sim_mishap(self, 3))
        commission->report =
            (hop_database_report){.order = commission->report.order, .failure = "it is down"};
}

/* A worker's PREPARE may arrive long after its death. */
static void let_late_branches_arrive(simulation *self) {
    const sim_transactions *all = self->transactions;
    for (sim_database_branch *each = all->branches; each < all->branches + all->branch_count;
         each++)
        if (each->state == SIM_COMING && !sim_mishap(self, 90))
            each->state = SIM_PREPARED;
}

void sim_serve_database(simulation *self) {
    sim_transactions *all = self->transactions;
    let_late_branches_arrive(self);
    if (all->commission_count == 0)
        return;
    sim_commission *chosen = &all->commissions[sim_below(self, all->commission_count)];
    if (!chosen->is_carried_out)
        carry_out(self, chosen);
    if (sim_mishap(self, 30))
        return;
    sim_commission done = *chosen;
    *chosen = all->commissions[--all->commission_count];
    if (!done.is_orphan)
        hop_engine_hear_database(self->engine, &done.report);
    self->turn_due_ms = 0;
}

void sim_switch_database(simulation *self) {
    self->transactions->is_down[sim_below(self, SIM_DATABASE_COUNT)] = sim_mishap(self, 30);
}

size_t sim_own_prepared_count(const simulation *self) {
    const sim_transactions *all = self->transactions;
    size_t count = 0;
    for (size_t index = 0; index < all->branch_count; index++)
        count += all->branches[index].tag != 0 && all->branches[index].state <= SIM_PREPARED;
    return count;
}
