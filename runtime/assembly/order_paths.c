/* The ways that lead to a destination with `key` or `ordered`, and whether they keep order too. */
#include "runtime/assembly/reader.h"

typedef struct {
    const hop_assembly *assembly;
    size_t goal;
    bool *is_visited;
} search;

static bool is_entered_from_outside(const hop_assembly *assembly, size_t component) {
    for (size_t index = assembly->component_count; index < assembly->destination_count; index++)
        if (assembly->destinations[index].component == component)
            return true;
    return false;
}

/* Whether `component` may run its messages in another order than they were sent in. What the goal
 * has sent itself is no such case: those are replies, which come when they come. */
static bool may_reorder(const search *self, size_t component) {
    const hop_assembly *assembly = self->assembly;
    if (self->is_visited[component] ||
        hop_destination_has_order(&assembly->destinations[component]))
        return false;
    self->is_visited[component] = true;
    for (size_t caller = 0; caller < assembly->component_count; caller++) {
        const hop_component_model *model = &assembly->components[caller];
        for (size_t index = 0; caller != self->goal && index < model->wire_count; index++)
            if (model->wires[index].target == component &&
                (model->wires[index].queues_one_way || may_reorder(self, caller)))
                return true;
    }
    return is_entered_from_outside(assembly, component);
}

static void check_wire(hop_reader *reader, const hop_node *components, size_t source,
                       const hop_wire_model *wire) {
    hop_assembly *assembly = reader->assembly;
    const char *name = assembly->components[source].name;
    const hop_pair *entry = hop_node_find(components, name);
    if (entry == NULL || assembly->destinations[wire->target].ordering == NULL)
        return;
    search self = {assembly, wire->target,
                   HOP_NEW_ARRAY(&assembly->arena, bool, assembly->component_count)};
    if (may_reorder(&self, source))
        hop_findings_warn(
            reader->findings, assembly, entry->key->place,
            hop_arena_printf(&assembly->arena,
                             "\"%s\" keeps order, but its messages pass through \"%s\", which does "
                             "not. If they have to stay in the order of their sending, give \"%s\" "
                             "a key too.",
                             assembly->components[wire->target].name, name, name));
}

/* Documents for a target that keeps order are read one at a time. A broken one has no key, and so
 * holds up nothing. */
static void order_pipeline(hop_assembly *assembly, const hop_destination_model *export) {
    static const hop_ordering one_by_one = {.skips_failures = true};
    if (export->final_target == export->component ||
        !hop_destination_has_order(&assembly->destinations[export->final_target]))
        return;
    assembly->destinations[export->component].ordering = &one_by_one;
    assembly->components[export->component].style = HOP_STYLE_ASYNC;
}

void hop_follow_order(hop_reader *reader, const hop_node *components) {
    hop_assembly *assembly = reader->assembly;
    for (size_t index = assembly->first_export; index < assembly->destination_count; index++)
        order_pipeline(assembly, &assembly->destinations[index]);
    for (size_t index = 0; index < assembly->component_count; index++)
        for (size_t wire = 0; wire < assembly->components[index].wire_count; wire++)
            check_wire(reader, components, index, &assembly->components[index].wires[wire]);

    for (size_t index = assembly->component_count; index < assembly->destination_count; index++) {
        hop_destination_model *feeder = &assembly->destinations[index];
        feeder->feeds_ordering = assembly->destinations[feeder->component].ordering != NULL;
    }
}
