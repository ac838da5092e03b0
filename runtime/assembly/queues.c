/* The `queues` and `topics` of a descriptor, and the one queue that every module has. */
#include "runtime/assembly/reader.h"

static const hop_service_type any_service = {.name = ""};

static hop_destination_model *last_destination(const hop_reader *reader) {
    return &reader->assembly->destinations[reader->assembly->destination_count - 1];
}

/* `service` is NULL after a mistake. */
static void make_holder(hop_reader *reader, hop_component_model *holder,
                        const hop_service_type *service) {
    holder->only_holds = true;
    holder->service = service;
    holder->style = HOP_STYLE_ASYNC;
    holder->concurrency = UINT64_MAX;
    hop_destination_model *destination = last_destination(reader);
    destination->is_for_clients = destination->kind == HOP_DESTINATION_QUEUE;
    for (size_t index = 0; service != NULL && index < service->operation_count; index++)
        HOP_PUSH(&reader->assembly->arena, destination->operations, destination->operation_count,
                 &service->operations[index]);
}

void hop_add_system_exception(hop_reader *reader) {
    static const hop_node key = {.kind = HOP_NODE_SCALAR, .text = HOP_SYSTEM_EXCEPTION};
    hop_assembly *assembly = reader->assembly;
    hop_destination_model *destination = hop_read_destination(
        reader, HOP_DESTINATION_QUEUE, NULL, (hop_pair){.key = &key}, assembly->component_count);
    destination->name = HOP_SYSTEM_EXCEPTION;
    destination->retries_for_ever = true;
    hop_component_model *holder = &assembly->components[assembly->component_count++];
    holder->name = HOP_SYSTEM_EXCEPTION;
    make_holder(reader, holder, &any_service);
}

void hop_read_queue(hop_reader *reader, const hop_node *queues, hop_pair entry) {
    hop_component_model *queue = hop_add_target(reader, HOP_DESTINATION_QUEUE, queues, entry);
    const char *what = hop_arena_printf(reader->findings->arena, "queue \"%s\"", queue->name);
    const hop_node *map =
        hop_read_map(reader->findings, entry.value, what, HOP_WORDS("service", HOP_DELIVERY_KEYS));
    const hop_node *service = hop_node_get(map, "service");
    make_holder(reader, queue, service == NULL ? &any_service : hop_read_service(reader, service));
}

void hop_read_topic(hop_reader *reader, const hop_node *topics, hop_pair entry) {
    hop_findings *findings = reader->findings;
    hop_component_model *topic = hop_add_target(reader, HOP_DESTINATION_TOPIC, topics, entry);
    const char *what = hop_arena_printf(findings->arena, "topic \"%s\"", topic->name);
    const hop_node *map = hop_read_map(findings, entry.value, what,
                                       HOP_WORDS("service", "unrouted", HOP_DELIVERY_KEYS));
    const hop_node *service = hop_node_get(map, "service");
    if (service == NULL && (map != NULL || entry.value->kind == HOP_NODE_EMPTY))
        hop_findings_add(findings, entry.key->place,
                         "%s has no service. Add \"service: PACKAGE.SERVICE\".", what);
    make_holder(reader, topic, hop_read_service(reader, service));
    last_destination(reader)->fails_unrouted =
        hop_setting_choice(findings, map, "unrouted", HOP_WORDS("discard", "fail"));
}
