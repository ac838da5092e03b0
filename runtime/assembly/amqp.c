/* The `amqp` of an export or an import.
 *
 * An export's answers leave through an import that comes with it, so they are stored, retried and
 * failed like all else that leaves a module. */
#include "runtime/assembly/reader.h"
#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/schema/service.h"

#define LONGEST_NAME 255
#define DEFAULT_BACKOUT_THRESHOLD 5
/* Past this many, a quorum queue of RabbitMQ 4 drops the message itself. */
#define HIGHEST_BACKOUT_THRESHOLD 20
#define DEFAULT_STORE_AFTER_MS 60000
#define DEFAULT_HEARTBEAT_MS 10000
#define SHORTEST_HEARTBEAT_MS 1000
#define LONGEST_HEARTBEAT_MS 60000

static bool check_name(hop_findings *findings, hop_place place, const char *key, const char *name) {
    bool fits = *name != '\0' && strlen(name) <= LONGEST_NAME;
    if (!fits)
        hop_findings_add(findings, place, "%s must have from 1 to %d bytes.", key, LONGEST_NAME);
    return fits;
}

/* Returns NULL if the setting is absent or wrong. */
static char *read_name(hop_findings *findings, const hop_node *map, const char *key) {
    const hop_node *node = hop_node_get(map, key);
    const char *name = hop_read_text(findings, node, key);
    return name != NULL && check_name(findings, node->place, key, name) ? (char *)name : NULL;
}

static bool reads_as_json(hop_findings *findings, const hop_node *map) {
    return hop_setting_choice(findings, map, "format", HOP_WORDS("protobuf", "json"));
}

/* ---- Of an export */

static const hop_service_type *service_of_target(hop_reader *reader, hop_pair entry) {
    const char *name =
        hop_read_text(reader->findings, hop_node_get(entry.value, "target"), "a target");
    for (size_t index = 0; name != NULL && index < reader->assembly->component_count; index++)
        if (hop_text_equals(reader->assembly->components[index].name, name))
            return reader->assembly->components[index].service;
    return NULL;
}

void hop_add_replies(hop_reader *reader, const hop_node *exports, hop_pair entry) {
    if (hop_node_get(entry.value, "amqp") == NULL || hop_node_get(entry.value, "pipeline") != NULL)
        return;
    const hop_service_type *service = service_of_target(reader, entry);
    if (service == NULL || hop_service_first_two_way(service) == NULL)
        return;

    hop_assembly *assembly = reader->assembly;
    hop_component_model *replies = hop_add_helper(reader, HOP_DESTINATION_REPLY, exports, entry);
    replies->service = service;
    replies->timeout_ms = HOP_DEFAULT_TIMEOUT_MS;
    replies->concurrency = UINT64_MAX;
    replies->import = hop_arena_message(&assembly->arena, &twohop__worker__import__descriptor);
    replies->import->service = (char *)service->name;
    replies->import->amqp =
        hop_arena_message(&assembly->arena, &twohop__worker__import__amqp__descriptor);
    replies->import->amqp->sends_replies = true;
    hop_read_watches(reader, replies, entry);
}

static void connect_replies(hop_assembly *assembly, const hop_destination_model *export,
                            hop_amqp_model *amqp) {
    const hop_destination_model *replies = hop_assembly_destination(
        assembly, hop_arena_printf(&assembly->arena, HOP_REPLY_PREFIX "%s", export->short_name));
    if (replies == NULL)
        return;
    amqp->reply_destination = replies->name;
    assembly->components[replies->component].import->amqp->broker =
        (Twohop__Worker__Broker *)amqp->broker;
}

/* Brokers are not told apart, since one can have many names. */
static void check_backout_queue(hop_reader *reader, hop_place place, const hop_amqp_model *own) {
    const hop_assembly *assembly = reader->assembly;
    if (hop_text_equals(own->backout_queue, own->queue))
        hop_findings_add(reader->findings, place,
                         "backout_queue is the export's own queue, so what is backed out would "
                         "come again. Name another.");
    for (size_t index = assembly->first_export; index < assembly->destination_count; index++) {
        const hop_destination_model *export = &assembly->destinations[index];
        const hop_amqp_model *other = export->amqp;
        if (other == NULL || other == own)
            continue;
        if (hop_text_equals(own->backout_queue, other->backout_queue))
            hop_findings_add(reader->findings, place,
                             "\"%s\" is the backout queue of export \"%s\" already, and a message "
                             "could not find its way back. Give each its own backout_queue.",
                             own->backout_queue, export->short_name);
        else if (hop_text_equals(own->backout_queue, other->queue) ||
                 hop_text_equals(own->queue, other->backout_queue))
            hop_findings_add(reader->findings, place,
                             "a backout queue of this export or of \"%s\" is also read as a queue, "
                             "so what is backed out would come again. Name another backout_queue.",
                             export->short_name);
    }
}

static bool read_queues(hop_findings *findings, const hop_node *map, hop_amqp_model *amqp) {
    hop_require(findings, map, "queue", "NAME");
    amqp->queue = read_name(findings, map, "queue");
    amqp->backout_queue = read_name(findings, map, "backout_queue");
    if (amqp->queue == NULL || amqp->backout_queue != NULL)
        return amqp->queue != NULL;
    amqp->backout_queue = hop_arena_printf(findings->arena, "%s.backout", amqp->queue);
    return check_name(findings, map->place, "backout_queue", amqp->backout_queue);
}

void hop_read_amqp_export(hop_reader *reader, hop_destination_model *export, const hop_node *node) {
    hop_findings *findings = reader->findings;
    const hop_node *map = hop_read_map(findings, node, "amqp",
                                       HOP_WORDS(HOP_BROKER_KEYS, "queue", "backout_queue",
                                                 "backout_threshold", "operation_header", "format",
                                                 "prefetch", "store_after", "heartbeat"));
    if (map == NULL)
        return;

    hop_amqp_model *amqp = HOP_NEW(findings->arena, hop_amqp_model);
    *amqp = (hop_amqp_model){.broker = hop_read_broker(findings, map),
                             .backout_name = hop_arena_printf(
                                 findings->arena, HOP_BACKOUT_PREFIX "%s", export->short_name),
                             .backout_threshold = DEFAULT_BACKOUT_THRESHOLD,
                             .operation_header = read_name(findings, map, "operation_header"),
                             .expects_json = reads_as_json(findings, map),
                             .store_after_ms = DEFAULT_STORE_AFTER_MS,
                             .heartbeat_ms = DEFAULT_HEARTBEAT_MS};
    hop_setting_count(findings, map, "backout_threshold", 1, HIGHEST_BACKOUT_THRESHOLD,
                      &amqp->backout_threshold);
    hop_setting_count(findings, map, "prefetch", 1, HOP_MAX_PREFETCH, &amqp->prefetch);
    hop_setting_duration(findings, map, "store_after", 1, &amqp->store_after_ms);
    hop_setting_duration(findings, map, "heartbeat", SHORTEST_HEARTBEAT_MS, &amqp->heartbeat_ms);
    if (amqp->heartbeat_ms > LONGEST_HEARTBEAT_MS)
        hop_findings_add(findings, hop_node_get(map, "heartbeat")->place,
                         "heartbeat: make it at most 1m.");
    connect_replies(reader->assembly, export, amqp);
    if (!read_queues(findings, map, amqp))
        return;
    export->amqp = amqp;
    check_backout_queue(reader, map->place, amqp);
}

/* ---- Of an import */

static void read_route(hop_findings *findings, const hop_node *map,
                       Twohop__Worker__Import__Amqp *amqp) {
    bool has_queue = hop_node_get(map, "queue") != NULL;
    if (has_queue == (hop_node_get(map, "exchange") != NULL) ||
        (has_queue && hop_node_get(map, "routing_key") != NULL))
        hop_findings_add(findings, map->place,
                         "amqp needs one place to publish to. Give it either a queue, or an "
                         "exchange and perhaps a routing_key.");
    char *exchange = read_name(findings, map, "exchange");
    char *routing_key = read_name(findings, map, has_queue ? "queue" : "routing_key");
    amqp->exchange = exchange == NULL ? "" : exchange;
    amqp->routing_key = routing_key == NULL ? "" : routing_key;
}

Twohop__Worker__Import__Amqp *hop_read_amqp_import(hop_findings *findings, const hop_node *node,
                                                   const hop_service_type *service) {
    Twohop__Worker__Import__Amqp *amqp =
        hop_arena_message(findings->arena, &twohop__worker__import__amqp__descriptor);
    const hop_node *map =
        hop_read_map(findings, node, "amqp",
                     HOP_WORDS(HOP_BROKER_KEYS, "queue", "exchange", "routing_key", "format"));
    if (map == NULL)
        return amqp;
    amqp->broker = hop_read_broker(findings, map);
    amqp->sends_json = reads_as_json(findings, map);
    read_route(findings, map, amqp);

    const hop_operation_type *two_way = service == NULL ? NULL : hop_service_first_two_way(service);
    if (two_way != NULL)
        hop_findings_add(findings, map->place,
                         "%s.%s is two-way, and an amqp import only publishes. Use a service whose "
                         "operations are all one-way.",
                         service->name, two_way->name);
    return amqp;
}
