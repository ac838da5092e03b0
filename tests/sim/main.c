/* simulate SEED          replays one run, and prints its trace
 * simulate SEED COUNT    runs COUNT seeds from SEED on, and sums up */
#include "tests/sim/simulation.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_USAGE 2

static void sum_up(const sim_report *report, uint64_t seed_count) {
    printf("%" PRIu64 " seeds passed, in %" PRIu64 " commits\n", seed_count, report->commit_count);
    for (sim_happening happening = 0; happening < SIM_HAPPENING_COUNT; happening++)
        printf("%12" PRIu64 " %s\n", report->counts[happening], sim_happening_name(happening));

    puts("Operations on instances: suspend, resume, resume in breakpoint, continue, attach, "
         "terminate");
    for (sim_phase phase = SIM_READY; phase < SIM_PHASE_COUNT; phase++) {
        for (sim_steer steer = 0; steer < SIM_STEER_COUNT; steer++)
            printf("%8" PRIu64, report->cells[phase][steer]);
        printf(" %s\n", sim_phase_name(phase));
    }
}

static bool is_number(const char *word) {
    return *word != '\0' && word[strspn(word, "0123456789")] == '\0';
}

int main(int argc, char **argv) {
    if (argc < 2 || argc > 3 || !is_number(argv[1]) || !is_number(argv[argc - 1])) {
        fputs("Usage: simulate SEED [COUNT]\n", stderr);
        return EXIT_USAGE;
    }
    uint64_t first_seed = strtoull(argv[1], NULL, 10);
    uint64_t count = argc == 3 ? strtoull(argv[2], NULL, 10) : 1;
    FILE *trace = argc == 3 ? NULL : stdout;
    setvbuf(stdout, NULL, _IOLBF, 0); /* So that an assertion loses nothing of the trace. */

    sim_modules *modules = sim_modules_load();
    sim_report report = {0};
    uint64_t passed_count = 0;
    while (passed_count < count && simulate(modules, first_seed + passed_count, trace, &report))
        passed_count++;
    sim_modules_free(modules);

    if (passed_count < count)
        fprintf(stderr, "seed %" PRIu64 ": %s\n", first_seed + passed_count, report.violation);
    else if (trace == NULL)
        sum_up(&report, count);
    return passed_count < count ? EXIT_FAILURE : EXIT_SUCCESS;
}
