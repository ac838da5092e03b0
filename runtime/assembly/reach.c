/* What can be reached from where, along the wires. */
#include "runtime/assembly/reader.h"

typedef struct {
    hop_assembly *assembly;
    bool crosses_async_wires;
    bool *is_visited;
    size_t *reached; /* Callees come before their callers. */
    size_t count;
} search;

static void visit(search *self, size_t index);

static void follow_wires(search *self, size_t index) {
    const hop_component_model *component = &self->assembly->components[index];
    for (size_t wire = 0; wire < component->wire_count; wire++)
        if (self->crosses_async_wires || !component->wires[wire].queues_one_way)
            visit(self, component->wires[wire].target);
}

static void follow_subscriptions(search *self, size_t topic) {
    const hop_assembly *assembly = self->assembly;
    for (size_t index = assembly->component_count; index < assembly->first_export; index++)
        if (assembly->destinations[index].topic == topic)
            visit(self, index);
}

/* Takes the index of any destination but an export. */
static void visit(search *self, size_t index) {
    if (self->is_visited[index])
        return;
    self->is_visited[index] = true;

    const hop_destination_model *destination = &self->assembly->destinations[index];
    follow_wires(self, destination->component);
    if (destination->kind == HOP_DESTINATION_TOPIC && self->crosses_async_wires)
        follow_subscriptions(self, index);
    if (destination->has_backup && self->crosses_async_wires)
        visit(self, destination->backup);
    self->reached[self->count++] = index;
}

static void search_from(search *self, size_t component, bool crosses_async_wires) {
    memset(self->is_visited, 0, self->assembly->first_export * sizeof *self->is_visited);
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
static void find_bottlenecks(search *self, hop_destination_model *entrance) {
    hop_assembly *assembly = self->assembly;
    search_from(self, entrance->component, true);
    for (size_t step = 0; step < self->count; step++)
        if (assembly->destinations[self->reached[step]].max_depth != UINT64_MAX &&
            &assembly->destinations[self->reached[step]] != entrance)
            HOP_PUSH(&assembly->arena, entrance->bottlenecks, entrance->bottleneck_count,
                     self->reached[step]);
}

void hop_find_reach(hop_assembly *assembly) {
    size_t count = assembly->first_export;
    search self = {.assembly = assembly,
                   .is_visited = HOP_NEW_ARRAY(&assembly->arena, bool, count),
                   .reached = HOP_NEW_ARRAY(&assembly->arena, size_t, count)};
    for (size_t index = 0; index < assembly->component_count; index++)
        find_needs(&self, index);
    for (size_t index = 0; index < assembly->destination_count; index++) {
        hop_destination_model *destination = &assembly->destinations[index];
        if (destination->kind == HOP_DESTINATION_EXPORT ||
            destination->kind == HOP_DESTINATION_TOPIC)
            find_bottlenecks(&self, destination);
    }
}
