/* A run: a storm of seeded steps, and then a calm in which everything has to drain. */
#include "runtime/base/bounds.h"
#include "runtime/recovery/verification.h"
#include "tests/sim/state.h"

#define STORM_STEPS 600

static void storm(simulation *self) {
    const sim_step *steps = self->scenario->steps;
    size_t step_count = self->scenario->step_count;
    unsigned *bounds = HOP_NEW_ARRAY(&self->arena, unsigned, step_count);
    unsigned total = 0;
    for (size_t index = 0; index < step_count; index++) {
        bool is_left_out = steps[index].is_optional && sim_mishap(self, 25);
        total += is_left_out ? 0 : steps[index].weight * (1 + (unsigned)sim_below(self, 3));
        bounds[index] = total;
    }

    for (size_t count = 0; count < STORM_STEPS && !self->journal.is_violated; count++) {
        uint64_t draw = sim_below(self, hop_max(total, 1));
        size_t index = 0;
        while (index + 1 < step_count && draw >= bounds[index])
            index++;
        steps[index].take(self);
    }
}

static void calm(simulation *self) {
    sim_trace(&self->journal, "the faults stop");
    self->is_calm = true;
    sim_resume_all(self);
    sim_turn(self);
    self->scenario->drain(self);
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
    if (self->scenario->end != NULL)
        self->scenario->end(self);
    hop_arena_free(&self->arena);
}

bool simulate(const sim_modules *modules, uint64_t seed, FILE *trace, sim_report *report) {
    simulation self = {.scenario = sim_scenario_of(seed),
                       .random = {seed},
                       .clock = FAKE_CLOCK_START,
                       .modules = modules};
    self.journal = (sim_journal){.clock = &self.clock, .trace = trace, .report = report};
    self.model = model_new(&self.journal, &self.arena);
    self.network = sim_network_new(&self);
    self.scenario->begin(&self);

    sim_boot(&self);
    storm(&self);
    verify(&self);
    if (!self.journal.is_violated)
        calm(&self);
    verify(&self);
    close_run(&self);
    return !self.journal.is_violated;
}
