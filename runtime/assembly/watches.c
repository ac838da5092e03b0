/* The `events` of a component: how much is recorded of it, and of single operations. */
#include "runtime/assembly/reader.h"
#include "runtime/schema/service.h"

#define KIND_KEYS "entry", "exit", "failure"

static Twohop__Monitoring__Watch__Level read_level(hop_findings *findings, const hop_node *map,
                                                   const char *key) {
    if (hop_node_get(map, key) == NULL)
        return TWOHOP__MONITORING__WATCH__LEVEL__INHERITED;
    return TWOHOP__MONITORING__WATCH__LEVEL__NONE +
           hop_setting_choice(findings, map, key, HOP_WORDS("none", "digest", "full"));
}

static void add_watch(hop_reader *reader, const hop_node *map, const char *component,
                      const char *operation) {
    hop_assembly *assembly = reader->assembly;
    hop_watch *watch = hop_arena_message(&assembly->arena, &twohop__monitoring__watch__descriptor);
    watch->component = (char *)component;
    watch->operation = (char *)operation;
    watch->entry = read_level(reader->findings, map, "entry");
    watch->exit = read_level(reader->findings, map, "exit");
    watch->failure = read_level(reader->findings, map, "failure");
    HOP_PUSH(&assembly->arena, assembly->watches, assembly->watch_count, watch);
}

static void read_operation(hop_reader *reader, const hop_component_model *component,
                           hop_pair entry) {
    hop_error error;
    if (component->service != NULL &&
        hop_service_find(component->service, entry.key->text, &error) == NULL)
        hop_findings_add(reader->findings, entry.key->place, "events: %s.", error.text);
    add_watch(reader,
              hop_read_map(reader->findings, entry.value, entry.key->text, HOP_WORDS(KIND_KEYS)),
              component->name, entry.key->text);
}

void hop_read_watches(hop_reader *reader, hop_component_model *component, hop_pair entry) {
    component->first_level = reader->assembly->level_count;
    if (component->service != NULL)
        reader->assembly->level_count += 1 + component->service->operation_count;

    const hop_node *map = hop_read_map(reader->findings, hop_node_get(entry.value, "events"),
                                       "events", HOP_WORDS(KIND_KEYS, "operations"));
    if (map != NULL)
        add_watch(reader, map, component->name, "");
    const hop_node *operations =
        hop_read_map(reader->findings, hop_node_get(map, "operations"), "operations", NULL);
    for (size_t index = 0; operations != NULL && index < operations->child_count; index++)
        read_operation(reader, component, operations->children[index]);
}
