/* The `key`, `ordered`, `on_failure` and `instance` of a component or an import. */
#include "runtime/assembly/reader.h"
#include "runtime/base/text.h"
#include "runtime/schema/service.h"

#include <strings.h>

typedef struct {
    hop_findings *findings;
    const hop_service_type *service;
    hop_ordering *ordering;
} reading;

static hop_keyed_operation *keyed(const reading *self, const hop_operation_type *operation) {
    return &self->ordering->operations[operation - self->service->operations];
}

static const hop_operation_type *read_operation(const reading *self, const hop_node *node,
                                                const char *what) {
    const char *name = hop_read_text(self->findings, node, what);
    hop_error error;
    const hop_operation_type *operation =
        name == NULL ? NULL : hop_service_find(self->service, name, &error);
    if (name != NULL && operation == NULL)
        hop_findings_add(self->findings, node->place, "%s: %s", what, error.text);
    return operation;
}

static void read_field(const reading *self, const hop_operation_type *operation,
                       const hop_node *node, const char *advice) {
    const char *path = hop_read_text(self->findings, node, "key");
    hop_error error;
    if (path != NULL && !hop_key_field_find(operation->input, path, &keyed(self, operation)->key,
                                            self->findings->arena, &error))
        hop_findings_add(self->findings, node->place, "key of %s: %s%s", operation->name,
                         error.text, advice);
}

static void read_key(const reading *self, const hop_node *node) {
    const hop_service_type *service = self->service;
    self->ordering->operations =
        HOP_NEW_ARRAY(self->findings->arena, hop_keyed_operation, service->operation_count);
    if (node->kind != HOP_NODE_MAP) {
        for (size_t index = 0; index < service->operation_count; index++)
            read_field(
                self, &service->operations[index], node,
                service->operation_count == 1
                    ? ""
                    : " Each operation can have its own, as in \"key: {OPERATION: FIELD}\".");
        return;
    }
    for (size_t index = 0; index < node->child_count; index++) {
        const hop_operation_type *operation =
            read_operation(self, node->children[index].key, "key");
        if (operation != NULL)
            read_field(self, operation, node->children[index].value, "");
    }
}

/* An instance can give its own key to a timer. Nothing else can do without a field. */
static void check_fields(const reading *self, const hop_node *key) {
    for (size_t index = 0; key->kind == HOP_NODE_MAP && index < self->service->operation_count;
         index++) {
        const char *name = self->service->operations[index].name;
        bool needs_field =
            self->ordering->state_type == NULL || self->ordering->operations[index].starts;
        if (needs_field && hop_node_get(key, name) == NULL)
            hop_findings_add(self->findings, key->place, "key: %s has none. Add \"%s: FIELD\".",
                             name, name);
    }
}

static bool can_take_unknown(const reading *self, const hop_operation_type *fallback) {
    for (size_t index = 0; index < self->service->operation_count; index++) {
        const hop_operation_type *other = &self->service->operations[index];
        if (other != fallback && other->input == fallback->input)
            return true;
    }
    return hop_text_equals(hop_type_layout(fallback->input)->name, "twohop.FailedEvent");
}

static void read_on_unknown(const reading *self, const hop_node *node) {
    const char *choice = hop_read_text(self->findings, node, "on_unknown");
    hop_error ignored;
    if (choice == NULL)
        return;
    if (hop_service_find(self->service, choice, &ignored) == NULL) {
        self->ordering->discards_unknown = strcasecmp(choice, "discard") == 0;
        if (self->ordering->discards_unknown || strcasecmp(choice, "fail") == 0)
            return;
    }

    const hop_operation_type *fallback =
        read_operation(self, node, "on_unknown is fail, discard or an operation");
    if (fallback != NULL && !(fallback->is_one_way && can_take_unknown(self, fallback)))
        hop_findings_add(self->findings, node->place,
                         "on_unknown: %s cannot stand in for another operation. Name a one-way "
                         "operation that takes a twohop.FailedEvent, or what another one takes.",
                         fallback->name);
    self->ordering->fallback = fallback;
}

static void read_instance(const reading *self, const hop_node *node,
                          const hop_implementation *implementation) {
    hop_findings *findings = self->findings;
    const hop_node *map =
        hop_read_map(findings, node, "instance", HOP_WORDS("starts", "on_unknown"));
    self->ordering->state_type = implementation->state;
    if (*implementation->state == '\0')
        hop_findings_add(findings, node->place,
                         "an instance needs a type for its state. Add \".state = "
                         "&PKG__TYPE__descriptor\" to HOP_COMPONENT(%s).",
                         implementation->name);

    const hop_node *starts = hop_node_get(map, "starts");
    if (map != NULL && hop_item_count(starts) == 0)
        hop_findings_add(findings, map->place,
                         "nothing starts an instance. Add \"starts: [OPERATION]\".");
    for (size_t index = 0; index < hop_item_count(starts); index++) {
        const hop_operation_type *operation =
            read_operation(self, hop_item_at(starts, index), "starts");
        if (operation != NULL)
            keyed(self, operation)->starts = true;
    }
    read_on_unknown(self, hop_node_get(map, "on_unknown"));
}

/* Returns whether it keeps order at all. */
static bool check_keys(hop_findings *findings, hop_pair entry,
                       const hop_implementation *implementation) {
    const hop_node *key = hop_node_get(entry.value, "key");
    const hop_node *instance = hop_node_get(entry.value, "instance");
    const hop_node *on_failure = hop_node_get(entry.value, "on_failure");
    bool is_ordered =
        hop_setting_choice(findings, entry.value, "ordered", HOP_WORDS("false", "true"));
    if (key != NULL && is_ordered)
        hop_findings_add(findings, key->place,
                         "key keeps order for each key, and ordered for all messages. Keep one.");
    if (key == NULL && instance != NULL)
        hop_findings_add(findings, instance->place,
                         "an instance is found by its key. Add \"key: FIELD\".");
    if (key == NULL && !is_ordered && on_failure != NULL)
        hop_findings_add(findings, on_failure->place,
                         "on_failure says what a failed event does to the order. Add key or "
                         "ordered, or remove it.");
    if (instance == NULL && implementation != NULL && *implementation->state != '\0')
        hop_findings_add(findings, entry.key->place,
                         "HOP_COMPONENT(%s) has a .state, which only an instance keeps. Add "
                         "\"instance: {starts: [OPERATION]}\" and a key.",
                         implementation->name);
    return key != NULL || is_ordered;
}

void hop_read_ordering(hop_reader *reader, hop_component_model *component, hop_pair entry,
                       const hop_implementation *implementation) {
    hop_findings *findings = reader->findings;
    if (!check_keys(findings, entry, implementation) || component->service == NULL)
        return;
    if (component->style == HOP_STYLE_SYNC)
        hop_findings_add(findings, hop_node_get(entry.value, "style")->place,
                         "\"%s\" keeps order, so only its queue leads to it. Remove its style.",
                         component->name);
    component->style = HOP_STYLE_ASYNC;

    reading self = {findings, component->service, HOP_NEW(findings->arena, hop_ordering)};
    reader->assembly->destinations[component - reader->assembly->components].ordering =
        self.ordering;
    self.ordering->skips_failures =
        hop_setting_choice(findings, entry.value, "on_failure", HOP_WORDS("hold", "skip"));
    const hop_node *key = hop_node_get(entry.value, "key");
    const hop_node *instance = hop_node_get(entry.value, "instance");
    if (key == NULL)
        return;
    read_key(&self, key);
    if (instance != NULL && implementation != NULL)
        read_instance(&self, instance, implementation);
    check_fields(&self, key);
}
