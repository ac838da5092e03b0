/* A run: a storm of seeded steps, and then a calm in which everything has to drain. */
#include "runtime/base/bounds.h"
#include "runtime/recovery/verification.h"
#include "tests/sim/state.h"

#define STORM_STEPS 600
#define MOST_CALM_STEPS 20000
#define ROUNDS_AT_THE_END 200
#define WEEK_MS (UINT64_C(7) * 24 * 3600 * 1000)
/* Above every delay and retry of the simulator's modules. */
#define LONGEST_SLEEP_MS (UINT64_C(6) * 60 * 1000)

typedef struct {
    void (*take)(simulation *self);
    unsigned weight;
    bool is_optional; /* Some runs go without it, so that the others are seen in full force. */
} step;

static const step steps[] = {
    {sim_turn, 300, false},       {sim_work, 300, false},      {sim_produce, 100, false},
    {sim_pass_time, 100, false},  {sim_operate, 30, true},     {sim_repeat_request, 20, true},
    {sim_report_stale, 20, true}, {sim_change_disk, 15, true}, {sim_crash, 10, true},
    {sim_stop_in_order, 6, true}, {sim_step_clock, 4, true},   {sim_carry, 100, false},
    {sim_tend_batches, 25, true}, {sim_pause, 5, true},
};

static void storm(simulation *self) {
    unsigned bounds[HOP_COUNT(steps)];
    unsigned total = 0;
    for (size_t index = 0; index < HOP_COUNT(steps); index++) {
        bool is_left_out = steps[index].is_optional && sim_mishap(self, 25);
        total += is_left_out ? 0 : steps[index].weight * (1 + (unsigned)sim_below(self, 3));
        bounds[index] = total;
    }

    for (size_t count = 0; count < STORM_STEPS && !self->journal.is_violated; count++) {
        uint64_t draw = sim_below(self, hop_max(total, 1));
        size_t index = 0;
        while (index + 1 < HOP_COUNT(steps) && draw >= bounds[index])
            index++;
        steps[index].take(self);
    }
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

static void calm(simulation *self) {
    sim_trace(&self->journal, "the faults stop");
    self->is_calm = true;
    const sim_model *model = self->model;
    sim_resume_all(self);
    sim_turn(self);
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

static void refuse_discovery(void *argument, const hop_discovery *discovery) {
    simulation *self = argument;
    sim_require(&self->journal, false, "record %s %s", discovery->record, discovery->text);
}

static void verify(simulation *self) {
    hop_verification verification = {.discover = refuse_discovery, .self = self};
    hop_error error = {0};
    sim_require(&self->journal, hop_store_verify(self->watch.memory, &verification, &error), "%s",
                error.text);
}

static void close_run(simulation *self) {
    if (self->engine != NULL) {
        self->commits_to_live = 0;
        hop_engine_turn(self->engine); /* It finishes the tasks that wait. */
    }
    hop_engine_close(self->engine);
    hop_store_close(self->store);
    hop_arena_free(&self->arena);
}

bool simulate(const sim_modules *modules, uint64_t seed, FILE *trace, sim_report *report) {
    simulation self = {.random = {seed}, .clock = FAKE_CLOCK_START, .modules = modules};
    self.journal = (sim_journal){.clock = &self.clock, .trace = trace, .report = report};
    self.model = model_new(&self.journal, &self.arena);
    self.producers = sim_producers_new(&self);
    self.workers = sim_workers_new(&self);
    self.network = sim_network_new(&self);

    sim_boot(&self);
    storm(&self);
    verify(&self);
    if (!self.journal.is_violated)
        calm(&self);
    verify(&self);
    close_run(&self);
    return !self.journal.is_violated;
}
