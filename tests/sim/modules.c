/* The assemblies that runs switch between, and the messages that pass through them. */
#include "probe.pb-c.h"
#include "runtime/base/memory.h"
#include "tests/sim/state.h"
#include "tests/support/linked_probe.h"

#include <stdlib.h>

#define LARGEST_PADDING 4000
#define LONGEST_DELAY_MS 20000

/* The link leads back to the module's own export. Its two names take over from each other. */
#define LINK(name, former_name)                                                                    \
    "imports:\n"                                                                                   \
    "  " name ": {service: probe.Step, zmq: 'tcp://127.0.0.1:1', export: side,\n"                  \
    "    renamed_from: [" former_name "]}\n"

#define TRIAGE "  t: {implementation: triage, references: {next: a}}\n"
#define WATCHED "events: {entry: full, failure: full}"

/* Each has the exports "in" and "side". Between them b, c and q are renamed and removed. */
static const char *const descriptors[] = {
    "components:\n"
    "  a: {implementation: relay, references: {next: b}}\n"
    "  b: {implementation: leaf, style: async}\n"
    "  c: {implementation: leaf, rate: 20/s}\n"
    "  q: {implementation: answerer, max_hold: 1m}\n" TRIAGE
    "exports: {in: {target: a}, side: {target: b}}\n" LINK("far", "away"),

    "retry: {max_failed_deliveries: 2, delay: 10ms}\n"
    "on_failed_event: t\n"
    "retention: {closed_events: 2s, events: 5s, events_size: 8KiB}\n"
    "components:\n"
    "  a: {implementation: relay, references: {next: b}, max_depth: 3, " WATCHED "}\n"
    "  b: {implementation: relay, references: {next: c}, style: async, max_depth: 4}\n"
    "  c: {implementation: relay, references: {next: b}, style: async, max_depth: 2}\n"
    "  q: {implementation: answerer, renamed_from: [r]}\n" TRIAGE
    "exports: {in: {target: a}, side: {target: c, max_depth: 1, rate: 2/s}}\n" LINK("far", "away"),

    "retry: {max_failed_deliveries: 1}\n"
    "components:\n"
    "  a: {implementation: leaf, retry: {max_failed_deliveries: 3, delay: 0s}}\n"
    "  d: {implementation: leaf, renamed_from: [b]}\n" TRIAGE
    "exports: {in: {target: a}, side: {target: d}}\n" LINK("away", "far"),

    "store: {quota: 256KiB}\n"
    "on_failed_event: t\n"
    "retry: {max_failed_deliveries: 3, delay: 100ms, factor: 10, max_delay: 5s}\n"
    "components:\n"
    "  a: {implementation: leaf, style: async, hold_after: 2, max_hold: 1m}\n"
    "  r: {implementation: answerer, renamed_from: [q], rate: 5/s}\n"
    "  b: {implementation: leaf, renamed_from: [c, d], " WATCHED "}\n" TRIAGE
    "exports: {in: {target: a}, side: {target: b}}\n" LINK("away", "far"),
};

struct sim_modules {
    hop_assembly *assemblies[HOP_COUNT(descriptors)];
};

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
    for (size_t index = 0; index < HOP_COUNT(descriptors); index++)
        modules->assemblies[index] = load(descriptors[index]);
    return modules;
}

void sim_modules_free(sim_modules *modules) {
    for (size_t index = 0; index < HOP_COUNT(descriptors); index++)
        hop_assembly_free(modules->assemblies[index]);
    free(modules);
}

const hop_assembly *sim_pick_assembly(simulation *self) {
    size_t index = sim_below(self, HOP_COUNT(descriptors));
    sim_note(&self->journal, SIM_NEW_DESCRIPTOR, "number %zu", index);
    const hop_assembly *assembly = self->modules->assemblies[index];
    self->model->deliveries_left = UINT64_MAX; /* A new destination is not paused. */
    self->model->may_hold_failures = assembly->destinations[0].hold_after != UINT64_MAX;
    return assembly;
}

void sim_lift_quota(simulation *self) {
    self->assembly = self->modules->assemblies[0];
    self->model->may_hold_failures = false;
    sim_stop_in_order(self);
}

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
