#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/store/record.h"
#include "tests/sim/broker/state.h"

#include <inttypes.h>

#define MOST_CALM_STEPS 5000
#define LONGEST_SLEEP_MS (UINT64_C(6) * 60 * 1000)
#define WEEK_MS (UINT64_C(7) * 24 * 3600 * 1000)

#define MODULE(component, name, former_name, export, amqp)                                         \
    "components: {a: {implementation: relay, references: {next: done}" component "}}\n"            \
    "queues: {done: {service: probe.Step}}\n"                                                      \
    "exports: {" name ": {target: a, renamed_from: [" former_name                                  \
    "]" export ",\n"                                                                               \
               "  amqp: {url: 'amqp://127.0.0.1:1', queue: jobs" amqp "}}}\n"

static const char *const descriptors[] = {
    MODULE("", "in", "side", "", ", store_after: 2s"),
    MODULE(", style: async, max_depth: 3", "in", "side", "",
           ", backout_threshold: 2, prefetch: 5, store_after: 5s"),
    "store: {quota: 512KiB}\n"
    "retry: {max_failed_deliveries: 2, delay: 10ms}\n" MODULE(", hold_after: 2, max_hold: 1m",
                                                              "side", "in", ", rate: 50/s", ""),
    "retry: {max_failed_deliveries: 1}\n" MODULE(", max_depth: 4", "in", "side", "",
                                                 ", backout_threshold: 1, store_after: 50ms"),
};

static const sim_step steps[] = {
    {sim_turn, 300, false},       {sim_broker_work, 200, false},
    {sim_publish, 100, false},    {sim_deliver_from_broker, 150, false},
    {sim_hear_fates, 100, false}, {sim_reconnect, 60, false},
    {sim_pass_time, 80, false},   {sim_count_messages, 20, false},
    {sim_serve_shelf, 40, false}, {sim_recover, 30, true},
    {sim_lose_shelf, 5, true},    {sim_cut, 15, true},
    {sim_change_disk, 15, true},  {sim_crash, 10, true},
    {sim_stop_in_order, 6, true}, {sim_step_clock, 4, true},
    {sim_pause, 5, true},         {sim_idle, 3, true},
};

static void begin(simulation *self) {
    self->broker = HOP_NEW(&self->arena, sim_broker);
}

static void see_commit(simulation *self) {
    sim_broker *broker = self->broker;
    size_t counts[SIM_MOST_TAGS + 1] = {0};
    hop_arena arena = {0};
    sim_census census = sim_take_census(self->watch.memory, &arena);
    for (size_t index = 0; index < census.count; index++)
        counts[census.sightings[index].tag]++;
    hop_arena_free(&arena);

    bool is_at_broker[SIM_MOST_TAGS + 1] = {false};
    for (size_t index = 0; index < broker->copy_count; index++)
        is_at_broker[broker->copies[index].tag] |= broker->copies[index].place != SIM_SETTLED;
    for (sim_tag tag = 1; tag <= broker->last_tag; tag++) {
        broker->publications[tag].stored_count = counts[tag];
        sim_require(&self->journal, counts[tag] > 0 || is_at_broker[tag], "m%" PRIu32 " is lost",
                    tag);
        sim_require(&self->journal, counts[tag] <= 1 || broker->publications[tag].may_be_double,
                    "m%" PRIu32 " is doubled", tag);
    }
}

static void see_stop(simulation *self) {
    if (sim_mishap(self, 60))
        sim_hear_fates(self);
}

static void see_restart(simulation *self, bool was_crash) {
    (void)was_crash;
    sim_requeue(self);
    sim_empty_shelf(self);
    self->broker->served = (hop_shelf_wishes){0};
    self->broker->selection = NULL;
}

/* A renamed export knows a redelivery, but not a second publication. */
static hop_consumer start_workers(simulation *self) {
    sim_broker *broker = self->broker;
    const char *name = sim_broker_export(self)->name;
    for (sim_tag tag = 1; tag <= broker->last_tag; tag++)
        broker->publications[tag].may_be_double |=
            broker->publications[tag].has_twin && !hop_text_equals(name, broker->export_name);
    broker->export_name = name;
    return sim_broker_workers_start(self);
}

/* The messages that lie neither with the effects nor among the failed events. */
static uint64_t count_unfinished(const simulation *self) {
    hop_arena arena = {0};
    hop_transaction *transaction = hop_store_begin(self->watch.memory, &arena);
    uint64_t count = 0;
    const hop_queue_record *record = NULL;
    for (uint64_t number = 1;
         (record = hop_record_peek(transaction, HOP_KEY(HOP_KEY_DESTINATION, number),
                                   &twohop__store__destination__descriptor, &arena)) != NULL;
         number++)
        count += record->is_for_clients ? 0 : record->depth;
    hop_transaction_roll_back(transaction);
    hop_arena_free(&arena);
    return count + self->broker->copy_count - sim_copies_at(self, SIM_SETTLED);
}

/* The clock moves only as far as the engine says that it may sleep. */
static void take_calm_step(simulation *self) {
    if (sim_copies_at(self, SIM_BACKED_OUT) + sim_copies_at(self, SIM_ON_SHELF) > 0)
        sim_recover(self);
    sim_turn(self);
    sim_reconnect(self);
    sim_hear_fates(self);
    sim_serve_shelf(self);
    sim_deliver_from_broker(self);
    sim_broker_work(self);
    bool is_recovering =
        sim_copies_at(self, SIM_BACKED_OUT) + sim_copies_at(self, SIM_ON_SHELF) > 0;
    if (self->turn_due_ms <= self->clock.steady_ms) {
        fake_clock_advance(&self->clock, 1);
    } else if (!is_recovering && count_unfinished(self) > 0) {
        uint64_t sleep_ms = self->turn_due_ms - self->clock.steady_ms;
        sim_require(&self->journal, sleep_ms <= LONGEST_SLEEP_MS,
                    "the engine sleeps while messages wait");
        fake_clock_advance(&self->clock, hop_min(sleep_ms, LONGEST_SLEEP_MS));
    }
}

static bool has_sightings(const simulation *self) {
    hop_arena arena = {0};
    hop_transaction *transaction = hop_store_begin(self->watch.memory, &arena);
    hop_store_key key = HOP_KEY(HOP_KEY_SIGHTING, 0, 0);
    bool has_any = hop_record_seek_key(transaction, &key, 0);
    hop_transaction_roll_back(transaction);
    hop_arena_free(&arena);
    return has_any;
}

static void drain(simulation *self) {
    for (size_t count = 0; count_unfinished(self) > 0; count++) {
        if (!sim_require(&self->journal, count < MOST_CALM_STEPS, "it never drains") ||
            self->journal.is_violated)
            return;
        take_calm_step(self);
    }
    sim_idle(self);
    fake_clock_advance(&self->clock, WEEK_MS);
    sim_idle(self);
    sim_require(&self->journal, !has_sightings(self), "sightings outlive their messages");
}

const sim_scenario sim_broker_scenario = {
    .descriptors = descriptors,
    .descriptor_count = HOP_COUNT(descriptors),
    .steps = steps,
    .step_count = HOP_COUNT(steps),
    .begin = begin,
    .see_commit = see_commit,
    .see_stop = see_stop,
    .see_restart = see_restart,
    .start_workers = start_workers,
    .stop_workers = sim_broker_workers_stop,
    .drain = drain,
};
