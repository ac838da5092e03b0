/* A slice of the seeds. `./dev soak` runs many more. */
#include "tests/sim/simulation.h"
#include "tests/support/suite.h"

SUITE(simulation);

#define SEED_COUNT 1335

static void free_modules(void *modules) {
    sim_modules_free(modules);
}

static sim_modules *load_modules(void) {
    sim_modules *modules = sim_modules_load();
    at_test_end(free_modules, modules);
    return modules;
}

Test(simulation, simulation_accounts_for_every_message) {
    const sim_modules *modules = load_modules();
    sim_report report = {0};
    for (unsigned seed = 1; seed <= SEED_COUNT; seed++)
        cr_assert(simulate(modules, seed, NULL, &report),
                  "%s. See: build/test/tests/sim/simulate %u", report.violation, seed);

    for (sim_happening happening = 0; happening < SIM_HAPPENING_COUNT; happening++)
        cr_expect_gt(report.counts[happening], 0, "there was no %s", sim_happening_name(happening));
    for (sim_phase phase = SIM_READY; phase < SIM_PHASE_COUNT; phase++)
        for (sim_steer steer = 0; steer < SIM_STEER_COUNT; steer++)
            cr_expect_gt(report.cells[phase][steer], 0, "no instance that was %s got \"%s\"",
                         sim_phase_name(phase), sim_steer_name(steer));
}

static const char *trace_of(const sim_modules *modules, uint64_t seed) {
    const char *path = scratch_path("trace");
    FILE *trace = fopen(path, "we");
    cr_assert_not_null(trace);
    simulate(modules, seed, trace, &(sim_report){0});
    fclose(trace);
    return read_whole(path);
}

Test(simulation, seed_replays_its_run_exactly) {
    const sim_modules *modules = load_modules();
    for (uint64_t seed = 1; seed <= 10; seed++) {
        const char *first = trace_of(modules, seed);
        cr_expect_str_neq(trace_of(modules, seed + 1), first);
        EXPECT_TEXT(trace_of(modules, seed), first);
    }
}
