#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/store/record.h"
#include "tests/sim/transactions/state.h"

#include <inttypes.h>

#define MOST_CALM_STEPS 5000
#define LONGEST_SLEEP_MS 60000

#define ONE "one: 'postgresql://127.0.0.1:1/one'"
#define TWO "two: 'postgresql://127.0.0.1:1/two'"
#define MODULE(databases, keys, queues)                                                            \
    "databases: {" databases "}\n"                                                                 \
    "components: {a: {implementation: relay, references: {next: done}" keys "}}\n"                 \
    "queues: {" queues "}\n"                                                                       \
    "exports: {in: {target: a}}\n"
#define DONE "done: {service: probe.Step}"

/* Their orders differ, so that a commit record has to outlast every index. */
static const char *const descriptors[] = {
    MODULE(ONE ", " TWO, "", "work: {}, " DONE),
    MODULE(TWO ", " ONE, ", style: async", DONE ", work: {}"),
    "retry: {max_failed_deliveries: 2, delay: 10ms}\n" MODULE(ONE ", " TWO, ", concurrency: 2",
                                                              DONE ", work: {}"),
    "store: {quota: 512KiB}\n" MODULE(TWO ", " ONE, ", ordered: true, on_failure: skip",
                                      "work: {}, " DONE),
};

static const sim_step steps[] = {
    {sim_turn, 350, false},
    {sim_manage, 300, false},
    {sim_enlisting_work, 100, false},
    {sim_serve_database, 200, false},
    {sim_pass_time, 50, false},
    {sim_switch_database, 15, true},
    {sim_decide_heuristically, 15, true},
    {sim_change_disk, 10, true},
    {sim_crash, 10, true},
    {sim_stop_in_order, 5, true},
    {sim_step_clock, 3, true},
    {sim_pause, 4, true},
    {sim_idle, 3, true},
};

static void begin(simulation *self) {
    self->transactions = HOP_NEW(&self->arena, sim_transactions);
    for (size_t index = 0; index < SIM_MANAGER_COUNT; index++)
        self->transactions->managers[index].run = self;
}

static sim_station station_of(const sim_sighting *sighting) {
    if (sighting->is_failed_event || hop_text_equals(sighting->destination, "system.exception"))
        return SIM_GIVEN_UP;
    if (hop_text_equals(sighting->destination, "queue.work"))
        return SIM_AT_WORK;
    return hop_text_equals(sighting->destination, "queue.done") ? SIM_AT_END : SIM_AT_HANDLER;
}

static void review(simulation *self, sim_tag tag, sim_station station) {
    sim_parcel *parcel = &self->transactions->parcels[tag];
    sim_journal *journal = &self->journal;
    sim_require(journal, (station != SIM_NOWHERE) == parcel->sender->has_appeared,
                "m%" PRIu32 " is lost, or its branch has committed in part", tag);
    sim_require(journal, station == SIM_NOWHERE || parcel->sender->may_commit,
                "m%" PRIu32 " is there, and its branch was not to commit", tag);
    if (parcel->receiver != NULL && !parcel->receiver->may_roll_back)
        sim_require(journal, (station != SIM_AT_WORK) == parcel->receiver->has_appeared,
                    "m%" PRIu32 " does not move with its branch", tag);
    sim_require(journal, station != SIM_GIVEN_UP || parcel->committed_run == 0,
                "m%" PRIu32 " has failed, and has a row", tag);
    for (size_t database = 0; station == SIM_AT_END && database < SIM_DATABASE_COUNT; database++)
        sim_require(journal, parcel->has_row[database] == sim_tag_uses(tag, database),
                    "m%" PRIu32 " is passed on before its rows are there", tag);
    parcel->station = station;
}

static void see_commit(simulation *self) {
    sim_transactions *all = self->transactions;
    sim_station stations[SIM_MOST_TAGS + 1] = {SIM_NOWHERE};
    hop_arena arena = {0};
    sim_census census = sim_take_census(self->watch.memory, &arena);
    for (size_t index = 0; index < census.count; index++) {
        sim_tag tag = census.sightings[index].tag;
        sim_require(&self->journal, stations[tag] == SIM_NOWHERE, "m%" PRIu32 " is doubled", tag);
        stations[tag] = station_of(&census.sightings[index]);
        all->parcels[tag].sender->has_appeared = true;
    }
    hop_arena_free(&arena);
    for (sim_tag tag = 1; tag <= all->last_tag; tag++)
        review(self, tag, stations[tag]);
}

static void see_restart(simulation *self, bool was_crash) {
    (void)was_crash;
    sim_databases_lose_engine(self);
    for (size_t index = 0; index < SIM_MANAGER_COUNT; index++)
        sim_manager_lose_engine(&self->transactions->managers[index]);
}

static bool has_open_records(const simulation *self) {
    hop_arena arena = {0};
    hop_transaction *transaction = hop_store_begin(self->watch.memory, &arena);
    hop_store_key keys[] = {HOP_KEY(HOP_KEY_COMMIT, 0, 0), HOP_KEY(HOP_KEY_BRANCH, 0),
                            HOP_KEY(HOP_KEY_WITHHELD, 0, 0)};
    bool has_any = false;
    for (size_t index = 0; index < HOP_COUNT(keys); index++)
        has_any |= hop_record_seek_key(transaction, &keys[index], 0);
    hop_transaction_roll_back(transaction);
    hop_arena_free(&arena);
    return has_any;
}

static bool is_unfinished(const simulation *self) {
    for (sim_tag tag = 1; tag <= self->transactions->last_tag; tag++)
        if (self->transactions->parcels[tag].station == SIM_AT_HANDLER)
            return true;
    return sim_own_prepared_count(self) > 0 || has_open_records(self);
}

static void take_calm_step(simulation *self) {
    sim_transactions *all = self->transactions;
    for (size_t index = 0; index < SIM_MANAGER_COUNT; index++)
        if (all->managers[index].branch != NULL)
            sim_manager_act(&all->managers[index]);
    sim_turn(self);
    sim_enlisting_work(self);
    sim_serve_database(self);
    uint64_t sleep_ms = self->turn_due_ms - hop_min(self->turn_due_ms, self->clock.steady_ms);
    fake_clock_advance(&self->clock, hop_max(hop_min(sleep_ms, LONGEST_SLEEP_MS), 1));
}

static void drain(simulation *self) {
    for (size_t count = 0; is_unfinished(self) && !self->journal.is_violated; count++) {
        sim_require(&self->journal, count < MOST_CALM_STEPS, "it never drains");
        take_calm_step(self);
    }
    sim_idle(self);
}

const sim_scenario sim_transactions_scenario = {
    .descriptors = descriptors,
    .descriptor_count = HOP_COUNT(descriptors),
    .steps = steps,
    .step_count = HOP_COUNT(steps),
    .begin = begin,
    .see_commit = see_commit,
    .see_stop = sim_enlisting_workers_die,
    .see_restart = see_restart,
    .start_workers = sim_enlisting_workers_start,
    .stop_workers = sim_enlisting_workers_stop,
    .drain = drain,
};
