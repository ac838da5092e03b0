/* The `references` of a component: each wire, proved against the services at its two ends. */
#include "runtime/assembly/reader.h"
#include "runtime/base/hint.h"
#include "runtime/base/text.h"
#include "runtime/schema/service.h"

typedef struct {
    const char *name;
    const char *description;
    const hop_service_type *service; /* NULL if it is not known. */
} reference_end;

static size_t check_has_service(hop_reader *reader, const hop_node *node, const char *source,
                                size_t target) {
    const hop_component_model *component = &reader->assembly->components[target];
    if (component->service == NULL || !hop_component_takes_any_type(component))
        return target;
    hop_findings_add(reader->findings, node->place,
                     "%s is wired to the queue \"%s\", which has no service. Give that \"service: "
                     "PACKAGE.SERVICE\".",
                     source, component->name);
    return HOP_NO_COMPONENT;
}

size_t hop_read_target(hop_reader *reader, const hop_node *node, const char *source) {
    hop_hint hint = {.wanted = hop_read_text(reader->findings, node, "a target")};
    if (hint.wanted == NULL)
        return HOP_NO_COMPONENT;
    for (size_t index = 0; index < reader->assembly->component_count; index++) {
        const char *name = reader->assembly->components[index].name;
        hop_destination_kind kind = reader->assembly->destinations[index].kind;
        if (index == reader->assembly->system_exception || kind == HOP_DESTINATION_PIPELINE ||
            kind == HOP_DESTINATION_REPLY)
            continue;
        if (hop_text_equals(name, hint.wanted))
            return check_has_service(reader, node, source, index);
        hop_hint_offer(&hint, name);
    }
    hop_findings_add(reader->findings, node->place,
                     "%s is wired to \"%s\", which does not exist. %s", source, hint.wanted,
                     hop_hint_sentence(&hint));
    return HOP_NO_COMPONENT;
}

static const hop_operation_type *two_way_operation(const reference_end *reference) {
    return reference->service == NULL ? NULL : hop_service_first_two_way(reference->service);
}

static void check_services(hop_reader *reader, const reference_end *reference,
                           const hop_component_model *target, hop_place place) {
    if (reference->service != NULL && target->service != NULL &&
        reference->service != target->service)
        hop_findings_add(reader->findings, place,
                         "%s needs %s, but \"%s\" implements %s. Wire it to a component that "
                         "implements %s.",
                         reference->description, reference->service->name, target->name,
                         target->service->name, reference->service->name);
    else if (target->only_holds && two_way_operation(reference) != NULL)
        hop_findings_add(reader->findings, place,
                         "%s.%s is two-way, and a queue or a topic such as \"%s\" gives no answer. "
                         "Wire %s to a component or an import.",
                         reference->service->name, two_way_operation(reference)->name, target->name,
                         reference->description);
}

/* Returns HOP_STYLE_ANY if neither the wire nor its target has a style. */
static hop_style read_style(hop_reader *reader, const hop_node *wire,
                            const hop_component_model *target) {
    const char *const *styles = HOP_WORDS("any", "sync", "async");
    hop_style style = hop_setting_choice(reader->findings, wire, "style", styles);
    if (style == HOP_STYLE_ANY)
        return target->style;
    if (target->only_holds && style == HOP_STYLE_SYNC)
        hop_findings_add(
            reader->findings, hop_node_get(wire, "style")->place,
            "this wire is sync, but \"%s\" is a queue or a topic. Remove the wire's style.",
            target->name);
    else if (target->style != HOP_STYLE_ANY && target->style != style)
        hop_findings_add(reader->findings, hop_node_get(wire, "style")->place,
                         "this wire is %s, but \"%s\" is %s. Remove the wire's style, or make "
                         "\"%s\" any.",
                         styles[style], target->name, styles[target->style], target->name);
    return style;
}

/* Only a queue can keep to a service window. */
static hop_style keep_to_window(hop_reader *reader, const hop_node *wire, size_t target,
                                hop_style style) {
    const hop_destination_model *destination = &reader->assembly->destinations[target];
    if (destination->window == NULL)
        return style;
    if (style == HOP_STYLE_SYNC)
        hop_findings_add(reader->findings, wire->place,
                         "this wire is sync, so it would call \"%s\" outside its service_window. "
                         "Make it async.",
                         destination->short_name);
    return HOP_STYLE_ASYNC;
}

/* Left to choose, an import stores what needs no answer, and all that its rate has to count or its
 * backup to take over. */
static void read_manner(hop_reader *reader, const hop_node *node, hop_wire_model *wire) {
    const hop_component_model *target = &reader->assembly->components[wire->target];
    hop_style style = keep_to_window(reader, node, wire->target, read_style(reader, node, target));
    bool is_free_import = style == HOP_STYLE_ANY && target->import != NULL;
    const hop_destination_model *destination = &reader->assembly->destinations[wire->target];
    bool needs_queue = destination->interval_ns != 0 || destination->has_backup;
    wire->queues_one_way = style == HOP_STYLE_ASYNC || is_free_import;
    wire->queues_two_way = style == HOP_STYLE_ASYNC || (is_free_import && needs_queue);
    wire->delivers_at_call =
        hop_setting_choice(reader->findings, node, "deliver", HOP_WORDS("commit", "call"));
    wire->timeout_ms = UINT64_MAX;
    hop_setting_duration(reader->findings, node, "timeout", 1, &wire->timeout_ms);
}

static bool has_wire(const hop_component_model *component, const char *reference, size_t target) {
    for (size_t index = 0; index < component->wire_count; index++)
        if (component->wires[index].target == target &&
            hop_text_equals(component->wires[index].reference, reference))
            return true;
    return false;
}

static void read_wire(hop_reader *reader, hop_component_model *component,
                      const reference_end *reference, const hop_node *node) {
    const hop_node *target_node = node;
    if (node->kind == HOP_NODE_MAP) {
        hop_read_map(reader->findings, node, "a wire",
                     HOP_WORDS("target", "style", "deliver", "timeout"));
        target_node = hop_node_get(node, "target");
    }
    if (target_node == NULL) {
        hop_findings_add(reader->findings, node->place, "%s has no target. Add \"target: NAME\".",
                         reference->description);
        return;
    }
    hop_wire_model wire = {.reference = reference->name};
    wire.target = hop_read_target(reader, target_node, reference->description);
    if (wire.target == HOP_NO_COMPONENT)
        return;

    const hop_component_model *target = &reader->assembly->components[wire.target];
    read_manner(reader, node, &wire);
    check_services(reader, reference, target, target_node->place);
    if (target->is_isolated && !wire.queues_one_way && target != component)
        hop_findings_add(reader->findings, target_node->place,
                         "%s is synchronous, so \"%s\" would run in its caller's worker, but it is "
                         "isolated. Make it async.",
                         reference->description, target->name);
    if (has_wire(component, reference->name, wire.target))
        hop_findings_add(reader->findings, target_node->place,
                         "%s is wired to \"%s\" twice. Keep one of the two.",
                         reference->description, target->name);
    HOP_PUSH(&reader->assembly->arena, component->wires, component->wire_count, wire);
}

static const hop_service_type *find_declared(hop_reader *reader, const hop_node *key,
                                             const hop_implementation *implementation) {
    hop_hint hint = {.wanted = key->text};
    for (size_t index = 0; index < implementation->n_references; index++) {
        const Twohop__Worker__Catalogue__Reference *declared = implementation->references[index];
        if (hop_text_equals(declared->name, key->text))
            return hop_schema_service(reader->assembly->schema, declared->service);
        hop_hint_offer(&hint, declared->name);
    }
    hop_findings_add(reader->findings, key->place,
                     "reference \"%s\" is not declared in the .references of HOP_COMPONENT(%s). %s",
                     key->text, implementation->name, hop_hint_sentence(&hint));
    return NULL;
}

static void read_reference(hop_reader *reader, hop_component_model *component, hop_pair entry,
                           const hop_implementation *implementation) {
    reference_end reference = {.name = entry.key->text};
    reference.description =
        hop_arena_printf(&reader->assembly->arena, "reference \"%s\" of component \"%s\"",
                         reference.name, component->name);
    if (implementation != NULL)
        reference.service = find_declared(reader, entry.key, implementation);

    size_t count = hop_item_count(entry.value);
    const hop_operation_type *two_way = two_way_operation(&reference);
    if (count > 1 && two_way != NULL)
        hop_findings_add(reader->findings, entry.value->place,
                         "%s has several targets, but %s.%s is two-way. Wire it to one.",
                         reference.description, reference.service->name, two_way->name);
    for (size_t index = 0; index < count; index++)
        read_wire(reader, component, &reference, hop_item_at(entry.value, index));
}

static void check_declared(hop_reader *reader, hop_pair entry, const hop_node *references,
                           const hop_implementation *implementation, size_t declared_index) {
    const Twohop__Worker__Catalogue__Reference *declared =
        implementation->references[declared_index];
    for (size_t index = 0; index < declared_index; index++)
        if (hop_text_equals(implementation->references[index]->name, declared->name))
            hop_findings_add(reader->findings, entry.key->place,
                             "HOP_COMPONENT(%s) declares two references named \"%s\". Rename one.",
                             implementation->name, declared->name);
    if (hop_item_count(hop_node_get(references, declared->name)) == 0)
        hop_findings_add(reader->findings, entry.key->place,
                         "reference \"%s\" of component \"%s\" is not wired. Under its references, "
                         "add \"%s: NAME\" for a component that implements %s.",
                         declared->name, entry.key->text, declared->name, declared->service);
}

void hop_read_wires(hop_reader *reader, hop_component_model *component, hop_pair entry,
                    const hop_implementation *implementation) {
    const hop_node *references =
        hop_read_map(reader->findings, hop_node_get(entry.value, "references"), "references", NULL);
    for (size_t index = 0; references != NULL && index < references->child_count; index++)
        read_reference(reader, component, references->children[index], implementation);
    for (size_t index = 0; implementation != NULL && index < implementation->n_references; index++)
        check_declared(reader, entry, references, implementation, index);
}
