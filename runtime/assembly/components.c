/* The `components` of a descriptor. */
#include "runtime/assembly/reader.h"
#include "runtime/base/hint.h"
#include "runtime/base/text.h"

#define DEFAULT_TIMEOUT_MS 300000
#define MOST_CONCURRENCY 1000000

static hop_place place_of_implementation(hop_pair entry) {
    const hop_node *named = hop_node_get(entry.value, "implementation");
    return (named != NULL ? named : entry.key)->place;
}

static const hop_implementation *
find_implementation(hop_reader *reader, const hop_component_model *component, hop_pair entry) {
    if (reader->catalogue == NULL || component->implementation == NULL)
        return NULL;
    hop_hint hint = {.wanted = component->implementation};
    for (size_t index = 0; index < reader->catalogue->n_implementations; index++) {
        const hop_implementation *implementation = reader->catalogue->implementations[index];
        if (hop_text_equals(implementation->name, component->implementation))
            return implementation;
        hop_hint_offer(&hint, implementation->name);
    }
    hop_findings_add(reader->findings, place_of_implementation(entry),
                     "component \"%s\" has no implementation: no HOP_COMPONENT of the library is "
                     "named \"%s\". %s",
                     component->name, component->implementation, hop_hint_sentence(&hint));
    return NULL;
}

static void bind_implementation(hop_reader *reader, hop_component_model *component, hop_pair entry,
                                const hop_implementation *implementation) {
    component->has_open = implementation->has_open;
    component->service = hop_schema_service(reader->assembly->schema, implementation->service);
    if (component->service == NULL)
        hop_findings_add(reader->findings, place_of_implementation(entry),
                         "HOP_COMPONENT(%s) implements no service of the module. Set its .service, "
                         "and list that service's file in PROTOS.",
                         implementation->name);
    for (size_t index = 0; index < implementation->n_missing_handlers; index++)
        hop_findings_add(reader->findings, place_of_implementation(entry),
                         "component \"%s\" has no handler for %s.%s. Add it to the .service of "
                         "HOP_COMPONENT(%s).",
                         component->name, implementation->service,
                         implementation->missing_handlers[index], implementation->name);
}

static void read_settings(hop_reader *reader, hop_component_model *component, hop_pair entry) {
    hop_findings *findings = reader->findings;
    component->name = entry.key->text;
    hop_check_name(findings, entry.key->place, component->name);
    const char *what = hop_arena_printf(findings->arena, "component \"%s\"", component->name);
    const hop_node *map =
        hop_read_map(findings, entry.value, what,
                     HOP_WORDS("implementation", "style", "references", "properties", "timeout",
                               "concurrency", "isolated", HOP_DELIVERY_KEYS));

    const hop_node *named = hop_node_get(map, "implementation");
    component->implementation =
        named == NULL ? component->name : hop_read_text(findings, named, "implementation");
    component->style =
        hop_setting_choice(findings, map, "style", HOP_WORDS("any", "sync", "async"));
    component->is_isolated =
        hop_setting_choice(findings, map, "isolated", HOP_WORDS("false", "true"));
    component->timeout_ms = DEFAULT_TIMEOUT_MS;
    hop_setting_duration(findings, map, "timeout", 1, &component->timeout_ms);
    component->concurrency = UINT64_MAX;
    hop_setting_count(findings, map, "concurrency", 1, MOST_CONCURRENCY, &component->concurrency);
}

void hop_read_components(hop_reader *reader, const hop_node *components) {
    if (hop_read_map(reader->findings, components, "components", NULL) == NULL)
        return;
    hop_assembly *assembly = reader->assembly;
    size_t count = components->child_count;
    assembly->component_count = count;
    assembly->components = HOP_NEW_ARRAY(&assembly->arena, hop_component_model, count);
    const hop_implementation **implementations =
        HOP_NEW_ARRAY(&assembly->arena, const hop_implementation *, count);

    for (size_t index = 0; index < count; index++) {
        hop_component_model *component = &assembly->components[index];
        hop_pair entry = components->children[index];
        read_settings(reader, component, entry);
        hop_read_destination(reader, HOP_DESTINATION_COMPONENT, components, entry, index);
        implementations[index] = find_implementation(reader, component, entry);
        if (implementations[index] == NULL)
            continue;
        bind_implementation(reader, component, entry, implementations[index]);
        hop_read_properties(reader, component, entry, implementations[index]);
    }
    /* A wire may point to a component further down, so wires come second. */
    for (size_t index = 0; index < count; index++)
        hop_read_wires(reader, &assembly->components[index], components->children[index],
                       implementations[index]);
}
