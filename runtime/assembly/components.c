/* The `components` of a descriptor, and what its imports, queues and topics have in common with
 * them. */
#include "runtime/assembly/reader.h"
#include "runtime/base/bounds.h"
#include "runtime/base/hint.h"
#include "runtime/base/text.h"

#define DEFAULT_HANDLER_TIMEOUT_MS 300000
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

static void check_name_is_free(hop_reader *reader, const hop_node *key) {
    const hop_assembly *assembly = reader->assembly;
    for (size_t index = 0; index < assembly->component_count; index++) {
        const char *taken = assembly->destinations[index].name;
        if (index != assembly->system_exception &&
            hop_text_equals(assembly->components[index].name, key->text))
            hop_findings_add(reader->findings, key->place,
                             "\"%s\" is the name of %s %.*s already. Rename one of the two.",
                             key->text, *taken == 'i' ? "an" : "a", (int)strcspn(taken, "."),
                             taken);
    }
}

hop_component_model *hop_add_target(hop_reader *reader, hop_destination_kind kind,
                                    const hop_node *section, hop_pair entry) {
    hop_assembly *assembly = reader->assembly;
    if (hop_text_equals(entry.key->text, HOP_SYSTEM_EXCEPTION))
        hop_findings_add(reader->findings, entry.key->place,
                         HOP_SYSTEM_EXCEPTION
                         " always exists, and cannot be changed. For other "
                         "settings, add a queue and name it in exception_destination.");
    else
        hop_check_name(reader->findings, entry.key->place, entry.key->text);
    check_name_is_free(reader, entry.key);
    hop_read_destination(reader, kind, section, entry, assembly->component_count);
    hop_component_model *component = &assembly->components[assembly->component_count++];
    component->name = entry.key->text;
    return component;
}

hop_component_model *hop_add_helper(hop_reader *reader, hop_destination_kind kind,
                                    const hop_node *exports, hop_pair entry) {
    hop_assembly *assembly = reader->assembly;
    hop_destination_model *destination =
        hop_read_destination(reader, kind, exports, entry, assembly->component_count);
    /* The export keeps to these itself. */
    destination->max_depth = UINT64_MAX;
    destination->interval_ns = 0;
    destination->window = NULL;

    hop_component_model *helper = &assembly->components[assembly->component_count++];
    helper->name = destination->name;
    return helper;
}

void hop_read_runner_limits(hop_findings *findings, const hop_node *map,
                            hop_component_model *component) {
    if (component->timeout_ms == 0)
        component->timeout_ms = DEFAULT_HANDLER_TIMEOUT_MS;
    hop_setting_duration(findings, map, "timeout", 1, &component->timeout_ms);
    component->concurrency = UINT64_MAX;
    hop_setting_count(findings, map, "concurrency", 1, MOST_CONCURRENCY, &component->concurrency);
}

/* What components and imports share. */
static hop_component_model *add_runner(hop_reader *reader, hop_destination_kind kind,
                                       const hop_node *section, hop_pair entry) {
    hop_findings *findings = reader->findings;
    hop_component_model *component = hop_add_target(reader, kind, section, entry);
    component->style =
        hop_setting_choice(findings, entry.value, "style", HOP_WORDS("any", "sync", "async"));
    if (kind == HOP_DESTINATION_IMPORT)
        component->timeout_ms = HOP_DEFAULT_TIMEOUT_MS;
    hop_read_runner_limits(findings, entry.value, component);
    return component;
}

static const hop_implementation *read_component(hop_reader *reader, const hop_node *components,
                                                hop_pair entry) {
    hop_findings *findings = reader->findings;
    hop_component_model *component =
        add_runner(reader, HOP_DESTINATION_COMPONENT, components, entry);
    const char *what = hop_arena_printf(findings->arena, "component \"%s\"", component->name);
    const hop_node *map = hop_read_map(findings, entry.value, what,
                                       HOP_WORDS("implementation", "references", "properties",
                                                 "isolated", "instance", HOP_TARGET_KEYS));
    const hop_node *named = hop_node_get(map, "implementation");
    component->implementation =
        named == NULL ? component->name : hop_read_text(findings, named, "implementation");
    component->is_isolated =
        hop_setting_choice(findings, map, "isolated", HOP_WORDS("false", "true"));

    const hop_implementation *implementation = find_implementation(reader, component, entry);
    if (implementation == NULL)
        return NULL;
    bind_implementation(reader, component, entry, implementation);
    hop_read_properties(reader, component, entry, implementation);
    hop_read_ordering(reader, component, entry, implementation);
    return implementation;
}

static void read_import(hop_reader *reader, const hop_node *imports, hop_pair entry) {
    hop_component_model *import = add_runner(reader, HOP_DESTINATION_IMPORT, imports, entry);
    hop_read_import(reader, import, entry);
    hop_read_ordering(reader, import, entry, NULL);
}

static size_t count_entries(hop_reader *reader, const hop_node *root, const char *name) {
    const hop_node *section = hop_read_map(reader->findings, hop_node_get(root, name), name, NULL);
    return section == NULL ? 0 : section->child_count;
}

static void read_section(hop_reader *reader, const hop_node *section,
                         void (*read)(hop_reader *, const hop_node *, hop_pair)) {
    for (size_t index = 0;
         section != NULL && section->kind == HOP_NODE_MAP && index < section->child_count; index++)
        read(reader, section, section->children[index]);
}

void hop_read_components(hop_reader *reader, const hop_node *root) {
    hop_assembly *assembly = reader->assembly;
    const hop_node *components = hop_node_get(root, "components");
    const hop_node *imports = hop_node_get(root, "imports");
    size_t count = count_entries(reader, root, "components");
    const hop_node *exports = hop_node_get(root, "exports");
    /* An export may bring one of its own, for its pipeline or for its replies. */
    size_t most = count + count_entries(reader, root, "imports") +
                  count_entries(reader, root, "exports") + 1 +
                  count_entries(reader, root, "queues") + count_entries(reader, root, "topics");
    assembly->components = HOP_NEW_ARRAY(&assembly->arena, hop_component_model, most);
    assembly->system_exception = HOP_NO_COMPONENT;
    const hop_implementation **implementations =
        HOP_NEW_ARRAY(&assembly->arena, const hop_implementation *, count);

    for (size_t index = 0; index < count; index++)
        implementations[index] = read_component(reader, components, components->children[index]);
    read_section(reader, imports, read_import);
    for (size_t index = 0; index < assembly->component_count; index++)
        hop_read_watches(reader, &assembly->components[index],
                         index < count ? components->children[index]
                                       : imports->children[index - count]);
    read_section(reader, exports, hop_add_pipeline);
    read_section(reader, exports, hop_add_replies);
    assembly->system_exception = assembly->component_count;
    hop_add_system_exception(reader);
    read_section(reader, hop_node_get(root, "queues"), hop_read_queue);
    read_section(reader, hop_node_get(root, "topics"), hop_read_topic);
    /* A wire may point to a component further down, so wires come last. */
    for (size_t index = 0; index < count; index++)
        hop_read_wires(reader, &assembly->components[index], components->children[index],
                       implementations[index]);
}
