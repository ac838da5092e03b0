/* What a run tells: its trace, its counts and its first violation. */
#pragma once

#include "runtime/base/attributes.h"
#include "tests/sim/simulation.h"
#include "tests/support/fake_clock.h"

typedef struct {
    const fake_clock *clock;
    FILE *trace;
    sim_report *report;
    bool is_violated;
} sim_journal;

HOP_PRINTF(2, 3) void sim_trace(sim_journal *journal, const char *format, ...);

/* Counts it, and traces it behind its name. */
HOP_PRINTF(3, 4)
void sim_note(sim_journal *journal, sim_happening happening, const char *format, ...);

/* Unless `holds`, the text is a violation. Returns `holds`. */
HOP_PRINTF(3, 4) bool sim_require(sim_journal *journal, bool holds, const char *format, ...);
