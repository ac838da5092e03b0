/* The assemblies that runs switch between. */
#include "runtime/base/memory.h"
#include "tests/sim/state.h"
#include "tests/support/linked_probe.h"

#include <stdlib.h>

#define MOST_DESCRIPTORS 5

static const sim_scenario *const scenarios[] = {&sim_messaging_scenario, &sim_handlers_scenario,
                                                &sim_instances_scenario, &sim_broker_scenario,
                                                &sim_transactions_scenario};

struct sim_modules {
    hop_assembly *assemblies[HOP_COUNT(scenarios)][MOST_DESCRIPTORS];
};

const sim_scenario *sim_scenario_of(uint64_t seed) {
    return scenarios[seed % HOP_COUNT(scenarios)];
}

static const hop_assembly *choose_assembly(simulation *self, size_t index) {
    size_t row = 0;
    while (row + 1 < HOP_COUNT(scenarios) && scenarios[row] != self->scenario)
        row++;
    self->descriptor_index = index;
    return self->modules->assemblies[row][index];
}

static hop_assembly *load(const char *descriptor) {
    hop_mistakes mistakes = {0};
    const char *whole = hop_arena_printf(&mistakes.arena, "module: probe\n%s", descriptor);
    hop_assembly *assembly = load_probe_descriptor(hop_bytes_of_text(whole), &mistakes);
    if (assembly == NULL) {
        fprintf(stderr, "%s\n", mistakes.lines[0]);
        abort();
    }
    hop_arena_free(&mistakes.arena);
    return assembly;
}

sim_modules *sim_modules_load(void) {
    sim_modules *modules = hop_allocate(1, sizeof *modules);
    for (size_t row = 0; row < HOP_COUNT(scenarios); row++) {
        assert(scenarios[row]->descriptor_count <= MOST_DESCRIPTORS);
        for (size_t index = 0; index < scenarios[row]->descriptor_count; index++)
            modules->assemblies[row][index] = load(scenarios[row]->descriptors[index]);
    }
    return modules;
}

void sim_modules_free(sim_modules *modules) {
    for (size_t row = 0; row < HOP_COUNT(scenarios); row++)
        for (size_t index = 0; index < MOST_DESCRIPTORS; index++)
            hop_assembly_free(modules->assemblies[row][index]);
    free(modules);
}

const hop_assembly *sim_pick_assembly(simulation *self) {
    size_t index = sim_below(self, self->scenario->descriptor_count);
    sim_note(&self->journal, SIM_NEW_DESCRIPTOR, "number %zu", index);
    const hop_assembly *assembly = choose_assembly(self, index);
    self->model->deliveries_left = UINT64_MAX; /* A new destination is not paused. */
    self->model->may_hold_failures = assembly->destinations[0].hold_after != UINT64_MAX;
    return assembly;
}

void sim_lift_quota(simulation *self) {
    self->assembly = choose_assembly(self, 0);
    self->model->may_hold_failures = false;
    sim_stop_in_order(self);
}
