/* An entry of a descriptor's `imports`: its service and its binding. */
#include "runtime/assembly/reader.h"
#include "runtime/base/text.h"
#include "runtime/schema/document.h"

const hop_service_type *hop_read_service(hop_reader *reader, const hop_node *node) {
    const char *name = hop_read_text(reader->findings, node, "service");
    if (name == NULL || reader->assembly->schema == NULL)
        return NULL;
    const hop_service_type *service = hop_service_takes_documents(name)
                                          ? NULL
                                          : hop_schema_service(reader->assembly->schema, name);
    if (service == NULL)
        hop_findings_add(reader->findings, node->place,
                         "the module has no service \"%s\". Write its name with its package, and "
                         "list its file in PROTOS.",
                         name);
    return service;
}

/* A link may also lead straight to a queue or a topic. */
static const char *short_name_of(const char *entrance) {
    bool has_prefix = hop_text_starts_with(entrance, HOP_QUEUE_PREFIX) ||
                      hop_text_starts_with(entrance, HOP_TOPIC_PREFIX);
    return has_prefix ? strchr(entrance, '.') + 1 : entrance;
}

static Twohop__Worker__Import__Zmq *read_zmq(hop_findings *findings, const hop_node *map) {
    Twohop__Worker__Import__Zmq *zmq =
        hop_arena_message(findings->arena, &twohop__worker__import__zmq__descriptor);
    zmq->endpoint = (char *)hop_read_zmq_address(findings, hop_node_get(map, "zmq"));
    const hop_node *export = hop_require(findings, map, "export", "NAME");
    zmq->export_name = (char *)hop_read_text(findings, export, "export");
    if (zmq->export_name != NULL)
        hop_check_name(findings, export->place, short_name_of(zmq->export_name));

    const hop_node *curve = hop_read_map(findings, hop_node_get(map, "curve"), "curve",
                                         HOP_WORDS("server_key", "secret_key"));
    if (curve == NULL)
        return zmq;
    zmq->server_key = (char *)hop_read_curve_key(
        findings, hop_require(findings, curve, "server_key", "${file:server.pub}"), "server_key",
        false);
    zmq->secret_key = (char *)hop_read_curve_key(
        findings, hop_require(findings, curve, "secret_key", "${file:client.key}"), "secret_key",
        true);
    return zmq;
}

#define IMPORT_KEYS "service", "backup", "pipeline", HOP_TARGET_KEYS

/* Returns NULL unless the import has just one binding. */
static const hop_node *read_keys(hop_findings *findings, hop_pair entry) {
    const char *what = hop_arena_printf(findings->arena, "import \"%s\"", entry.key->text);
    bool is_zmq = hop_node_get(entry.value, "zmq") != NULL;
    bool is_http = hop_node_get(entry.value, "http") != NULL;
    if (is_zmq + is_http + (hop_node_get(entry.value, "amqp") != NULL) != 1) {
        hop_findings_add(findings, entry.key->place,
                         "%s needs one binding. Give it \"zmq: tcp://HOST:PORT\", \"http: URL\" or "
                         "\"amqp: {url: URL, queue: NAME}\".",
                         what);
        return NULL;
    }
    if (is_zmq)
        return hop_read_map(findings, entry.value, what,
                            HOP_WORDS("zmq", "export", "curve", IMPORT_KEYS));
    if (is_http)
        return hop_read_map(findings, entry.value, what,
                            HOP_WORDS("http", "headers", "ca_file", "operations", IMPORT_KEYS));
    return hop_read_map(findings, entry.value, what, HOP_WORDS("amqp", IMPORT_KEYS));
}

void hop_read_import(hop_reader *reader, hop_component_model *component, hop_pair entry) {
    hop_findings *findings = reader->findings;
    Twohop__Worker__Import *import =
        hop_arena_message(findings->arena, &twohop__worker__import__descriptor);
    component->import = import;
    const hop_node *map = read_keys(findings, entry);
    if (map == NULL)
        return;

    component->service =
        hop_read_service(reader, hop_require(findings, map, "service", "PACKAGE.SERVICE"));
    if (component->service != NULL)
        import->service = (char *)component->service->name;
    /* Wires need to know this before the backup itself can be found. */
    hop_assembly *assembly = reader->assembly;
    assembly->destinations[component - assembly->components].has_backup =
        hop_node_get(map, "backup") != NULL;
    if (hop_node_get(map, "zmq") != NULL)
        import->zmq = read_zmq(findings, map);
    else if (hop_node_get(map, "http") != NULL)
        import->http = hop_read_http_import(findings, map, component->service);
    else
        import->amqp =
            hop_read_amqp_import(findings, hop_node_get(map, "amqp"), component->service);
    hop_read_send_pipeline(reader, component, map);
}
