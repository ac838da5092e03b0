/* What can be reached from where, along the wires. */
#include "runtime/assembly/reader.h"

typedef struct {
    hop_assembly *assembly;
    bool crosses_async_wires;
    bool *is_visited;
    size_t *reached; /* Callees come before their callers. */
    size_t count;
} search;

static void visit(search *self, size_t index) {
    if (self->is_visited[index])
        return;
    self->is_visited[index] = true;

    const hop_component_model *component = &self->assembly->components[index];
    for (size_t wire = 0; wire < component->wire_count; wire++)
        if (self->crosses_async_wires || !component->wires[wire].queues_one_way)
            visit(self, component->wires[wire].target);
    self->reached[self->count++] = index;
}

static void search_from(search *self, size_t component, bool crosses_async_wires) {
    memset(self->is_visited, 0, self->assembly->component_count * sizeof *self->is_visited);
    self->count = 0;
    self->crosses_async_wires = crosses_async_wires;
    visit(self, component);
}

static void find_needs(search *self, size_t index) {
    hop_assembly *assembly = self->assembly;
    hop_component_model *entry = &assembly->components[index];
    search_from(self, index, false);
    for (size_t step = 0; step < self->count; step++)
        if (assembly->components[self->reached[step]].has_open)
            HOP_PUSH(&assembly->arena, entry->needs, entry->need_count,
                     (uint32_t)self->reached[step]);
}

/* Any wire counts, because code can queue a call that the descriptor makes synchronous. */
static void find_bottlenecks(search *self, hop_destination_model *export) {
    hop_assembly *assembly = self->assembly;
    search_from(self, export->component, true);
    for (size_t step = 0; step < self->count; step++)
        if (assembly->destinations[self->reached[step]].max_depth != UINT64_MAX)
            HOP_PUSH(&assembly->arena, export->bottlenecks, export->bottleneck_count,
                     self->reached[step]);
}

void hop_find_reach(hop_assembly *assembly) {
    size_t count = assembly->component_count;
    search self = {.assembly = assembly,
                   .is_visited = HOP_NEW_ARRAY(&assembly->arena, bool, count),
                   .reached = HOP_NEW_ARRAY(&assembly->arena, size_t, count)};
    for (size_t index = 0; index < count; index++)
        find_needs(&self, index);
    for (size_t index = count; index < assembly->destination_count; index++)
        find_bottlenecks(&self, &assembly->destinations[index]);
}
