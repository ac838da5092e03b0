/* The `exports` of a descriptor. */
#include "runtime/assembly/reader.h"
#include "runtime/base/text.h"
#include "runtime/schema/service.h"

#define EXPORT_KEYS "target", "operations", "http", "amqp", "pipeline", HOP_DELIVERY_KEYS
#define PATH_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/"

static void read_operation(hop_findings *findings, hop_destination_model *export,
                           const hop_service_type *service, const hop_node *node) {
    const char *name = hop_read_text(findings, node, "an operation");
    if (name == NULL)
        return;
    hop_error error;
    const hop_operation_type *operation = hop_service_find(service, name, &error);
    if (operation == NULL)
        hop_findings_add(findings, node->place, "%s", error.text);
    else if (hop_export_operation(export, name, &error) == NULL)
        HOP_PUSH(findings->arena, export->operations, export->operation_count, operation);
}

static void read_operations(hop_findings *findings, hop_destination_model *export,
                            const hop_service_type *service, const hop_node *list) {
    for (size_t index = 0; index < hop_item_count(list); index++)
        read_operation(findings, export, service, hop_item_at(list, index));
    for (size_t index = 0; list == NULL && index < service->operation_count; index++)
        HOP_PUSH(findings->arena, export->operations, export->operation_count,
                 &service->operations[index]);
}

static const hop_destination_model *find_by_path(const hop_assembly *assembly, const char *path) {
    for (size_t index = 0; index < assembly->destination_count; index++)
        if (assembly->destinations[index].http_path != NULL &&
            hop_text_equals(assembly->destinations[index].http_path, path))
            return &assembly->destinations[index];
    return NULL;
}

static const char *read_http_path(hop_reader *reader, const hop_node *node) {
    hop_findings *findings = reader->findings;
    const char *text = hop_read_text(findings, node, "http");
    if (text == NULL)
        return NULL;
    size_t length = strspn(text, PATH_CHARACTERS);
    if (text[0] != '/' || text[length] != '\0' || strstr(text, "//") != NULL) {
        hop_findings_add(findings, node->place,
                         "http: \"%s\" is not a plain path. Write one like /applications.", text);
        return NULL;
    }
    const char *path =
        hop_arena_text(findings->arena, hop_bytes_at(text, length - (text[length - 1] == '/')));
    const hop_destination_model *rival = find_by_path(reader->assembly, path);
    if (rival != NULL)
        hop_findings_add(findings, node->place,
                         "http: %s is the path of export \"%s\" already. Give each its own.", text,
                         rival->short_name);
    if (!reader->listens_for_http)
        hop_findings_add(findings, node->place,
                         "http: the module does not listen for HTTP. Add \"listen: {http: "
                         "127.0.0.1:8080}\".");
    return path;
}

static void read_export(hop_reader *reader, const hop_node *exports, hop_pair entry) {
    hop_findings *findings = reader->findings;
    hop_check_name(findings, entry.key->place, entry.key->text);
    const char *what = hop_arena_printf(findings->arena, "export \"%s\"", entry.key->text);
    bool has_pipeline = hop_node_get(entry.value, "pipeline") != NULL;
    const char *const *keys = HOP_WORDS(EXPORT_KEYS);
    const char *const *pipeline_keys = HOP_WORDS(EXPORT_KEYS, "timeout", "concurrency", "events");
    const hop_node *map =
        hop_read_map(findings, entry.value, what, has_pipeline ? pipeline_keys : keys);
    const hop_node *target_node = hop_node_get(map, "target");
    if (target_node == NULL && (map != NULL || entry.value->kind == HOP_NODE_EMPTY))
        hop_findings_add(findings, entry.key->place,
                         "%s has no target. Add \"target: NAME\" for the component that takes its "
                         "messages.",
                         what);
    size_t target = hop_read_target(reader, target_node, what);
    hop_destination_model *export =
        hop_read_destination(reader, HOP_DESTINATION_EXPORT, exports, entry, target);
    export->http_path = read_http_path(reader, hop_node_get(map, "http"));
    if (target != HOP_NO_COMPONENT && reader->assembly->components[target].service != NULL)
        read_operations(findings, export, reader->assembly->components[target].service,
                        hop_node_get(map, "operations"));
    if (has_pipeline)
        hop_read_receive_pipeline(reader, export, entry);
    hop_read_amqp_export(reader, export, hop_node_get(map, "amqp"));
}

void hop_read_exports(hop_reader *reader, const hop_node *exports) {
    reader->assembly->first_export = reader->assembly->destination_count;
    if (hop_read_map(reader->findings, exports, "exports", NULL) == NULL)
        return;
    for (size_t index = 0; index < exports->child_count; index++)
        read_export(reader, exports, exports->children[index]);
}
