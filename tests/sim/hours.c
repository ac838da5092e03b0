#include "tests/sim/hours.h"

/* In UTC. */
#define CLOSING_MS (INT64_C(1000) * (8 * 3600 + 5))
#define OPENING_MS (INT64_C(1000) * (8 * 3600 + 25))

void sim_require_open(simulation *self, size_t destination) {
    const hop_destination_model *source = &self->assembly->destinations[destination];
    const hop_destination_model *target = &self->assembly->destinations[source->component];
    int64_t time_ms = self->clock.wall_ms % HOP_DAY_MS;
    bool has_window = source->window != NULL || target->window != NULL;
    sim_require(&self->journal, !has_window || time_ms < CLOSING_MS || time_ms >= OPENING_MS,
                "%s delivers outside a service window", source->name);
}
