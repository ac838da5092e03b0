/* The scenario of handlers: requests, callbacks, outages, failed events and batches. */
#include "probe.pb-c.h"
#include "runtime/base/bounds.h"
#include "tests/sim/backups.h"
#include "tests/sim/hours.h"
#include "tests/sim/state.h"

#define MOST_CALM_STEPS 20000
#define ROUNDS_AT_THE_END 200
#define WEEK_MS (UINT64_C(7) * 24 * 3600 * 1000)
/* Above every delay and retry of the simulator's modules. */
#define LONGEST_SLEEP_MS (UINT64_C(6) * 60 * 1000)
#define LARGEST_PADDING 4000
#define LONGEST_DELAY_MS 20000

/* The link leads back to the module's own export. Its two names take over from each other. */
#define IMPORTS(name, former_name, more)                                                           \
    "imports:\n"                                                                                   \
    "  " name ": {service: probe.Step, zmq: 'tcp://127.0.0.1:1', export: side,\n"                  \
    "    renamed_from: [" former_name "]" more "}\n" SIM_WEB_IMPORTS

#define TRIAGE "  t: {implementation: triage, references: {next: a}}\n"
#define WATCHED "events: {entry: full, failure: full}"

/* Each has the exports "in" and "side". Between them b, c and q are renamed and removed. */
static const char *const descriptors[] = {
    "components:\n"
    "  a: {implementation: relay, references: {next: b}}\n"
    "  b: {implementation: leaf, style: async, " SIM_WINDOW "}\n"
    "  c: {implementation: leaf, rate: 20/s}\n"
    "  q: {implementation: answerer, max_hold: 1m}\n" TRIAGE
    "exports: {in: {target: a}, side: {target: b}}\n" IMPORTS("far", "away", ""),

    "retry: {max_failed_deliveries: 2, delay: 10ms}\n"
    "on_failed_event: t\n"
    "retention: {closed_events: 2s, events: 5s, events_size: 8KiB}\n"
    "components:\n"
    "  a: {implementation: relay, references: {next: b}, max_depth: 3, " WATCHED "}\n"
    "  b: {implementation: relay, references: {next: c}, style: async, max_depth: 4}\n"
    "  c: {implementation: relay, references: {next: b}, style: async, max_depth: 2}\n"
    "  q: {implementation: answerer, renamed_from: [r]}\n" TRIAGE
    "exports: {in: {target: a}, side: {target: c, max_depth: 1, rate: 2/s}}\n" IMPORTS(
        "far", "away", ", backup: web"),

    "retry: {max_failed_deliveries: 1}\n"
    "components:\n"
    "  a: {implementation: leaf, retry: {max_failed_deliveries: 3, delay: 0s}, " SIM_WINDOW "}\n"
    "  d: {implementation: leaf, renamed_from: [b]}\n" TRIAGE
    "exports: {in: {target: a}, side: {target: d}}\n" IMPORTS("away", "far", ", backup: web"),

    "store: {quota: 256KiB}\n"
    "on_failed_event: t\n"
    "retry: {max_failed_deliveries: 3, delay: 100ms, factor: 10, max_delay: 5s}\n"
    "components:\n"
    "  a: {implementation: leaf, style: async, hold_after: 2, max_hold: 1m}\n"
    "  r: {implementation: answerer, renamed_from: [q], rate: 5/s}\n"
    "  b: {implementation: leaf, renamed_from: [c, d], " WATCHED "}\n" TRIAGE
    "exports: {in: {target: a}, side: {target: b}}\n" IMPORTS("away", "far", ""),
};

static const sim_step steps[] = {
    {sim_turn, 300, false},       {sim_work, 300, false},      {sim_produce, 100, false},
    {sim_pass_time, 100, false},  {sim_operate, 30, true},     {sim_repeat_request, 20, true},
    {sim_report_stale, 20, true}, {sim_change_disk, 15, true}, {sim_crash, 10, true},
    {sim_stop_in_order, 6, true}, {sim_step_clock, 4, true},   {sim_carry, 100, false},
    {sim_tend_batches, 25, true}, {sim_pause, 5, true},        {sim_idle, 3, true},
};

sim_tag sim_new_message(simulation *self, hop_bytes *payload, uint64_t *delay_ms) {
    static uint8_t padding[LARGEST_PADDING];
    sim_message message = {0};
    message.padding_size = sim_mishap(self, 20) ? sim_below(self, LARGEST_PADDING) : 0;
    message.delay_ms = sim_mishap(self, 10) ? 1 + sim_below(self, LONGEST_DELAY_MS) : 0;
    message.kills_engine = sim_below(self, 400) == 0;

    Probe__Job job = PROBE__JOB__INIT;
    job.count = model_add(self->model, message);
    job.padding = (ProtobufCBinaryData){message.padding_size, padding};
    *payload = hop_arena_pack(&self->arena, &job.base);
    *delay_ms = message.delay_ms;
    return job.count;
}

/* The clock moves only as far as the engine says that it may sleep. */
static void take_calm_step(simulation *self) {
    sim_carry(self);
    sim_turn(self);
    if (sim_workers_are_busy(self)) {
        sim_work(self);
    } else if (self->model->failed_count > 0) { /* They may be what fills the store. */
        sim_operate(self);
    } else if (self->assembly->quota != UINT64_MAX && sim_link_is_held(self)) {
        sim_lift_quota(self);
    } else if (self->model->waiting_count > 0 && self->turn_due_ms > self->clock.steady_ms) {
        uint64_t sleep_ms =
            hop_min(self->turn_due_ms - self->clock.steady_ms, sim_network_wait_ms(self));
        sim_require(&self->journal, sleep_ms <= LONGEST_SLEEP_MS,
                    "the engine sleeps while %zu messages wait", self->model->waiting_count);
        fake_clock_advance(&self->clock, hop_min(sleep_ms, LONGEST_SLEEP_MS));
    }
}

/* Notices and batches may be left, and what they close is kept for a time. */
static void outwait_retention(simulation *self) {
    for (size_t round = 0; round < ROUNDS_AT_THE_END && self->model->remnant_count > 0; round++) {
        if (round == ROUNDS_AT_THE_END / 2)
            sim_discard_all(self);
        fake_clock_advance(&self->clock, WEEK_MS);
        sim_turn(self);
        sim_work(self);
    }
}

static void drain(simulation *self) {
    const sim_model *model = self->model;
    for (size_t count = 0; model->waiting_count + model->failed_count > 0; count++) {
        if (!sim_require(&self->journal, count < MOST_CALM_STEPS, "it never drains") ||
            self->journal.is_violated)
            return;
        take_calm_step(self);
    }
    outwait_retention(self);
    sim_require(&self->journal, model->remnant_count == 0, "%zu records outlive their messages",
                model->remnant_count);
}

static void begin(simulation *self) {
    self->producers = sim_producers_new(self);
    self->workers = sim_workers_new(self);
}

static void see_commit(simulation *self) {
    model_commit(self->model, self->watch.memory);
}

static void see_restart(simulation *self, bool was_crash) {
    model_restart(self->model, was_crash);
}

const sim_scenario sim_handlers_scenario = {
    .descriptors = descriptors,
    .descriptor_count = HOP_COUNT(descriptors),
    .steps = steps,
    .step_count = HOP_COUNT(steps),
    .begin = begin,
    .see_commit = see_commit,
    .see_restart = see_restart,
    .start_workers = sim_workers_start,
    .stop_workers = sim_workers_stop,
    .drain = drain,
};
