/* The `retention` and the `on_failed_event` of a descriptor. */
#include "runtime/assembly/reader.h"
#include "runtime/base/bounds.h"
#include "runtime/base/text.h"

#define DAY_MS (UINT64_C(24) * 3600 * 1000)
#define SHORTEST_RETENTION_MS 1000

static void read_retention(hop_findings *findings, const hop_node *root, hop_retention *retention) {
    const hop_node *map =
        hop_read_map(findings, hop_node_get(root, "retention"), "retention",
                     HOP_WORDS("closed_events", "audit", "events", "events_size", "instances"));
    *retention = (hop_retention){.closed_events_ms = 7 * DAY_MS,
                                 .audit_ms = 365 * DAY_MS,
                                 .instances_ms = 7 * DAY_MS,
                                 .observations_ms = DAY_MS,
                                 .observations_size = 256 * HOP_MIB};
    hop_setting_duration(findings, map, "closed_events", SHORTEST_RETENTION_MS,
                         &retention->closed_events_ms);
    hop_setting_duration(findings, map, "audit", SHORTEST_RETENTION_MS, &retention->audit_ms);
    hop_setting_duration(findings, map, "instances", SHORTEST_RETENTION_MS,
                         &retention->instances_ms);
    hop_setting_duration(findings, map, "events", SHORTEST_RETENTION_MS,
                         &retention->observations_ms);
    hop_setting_size(findings, map, "events_size", HOP_KIB, HOP_MIB * HOP_MIB,
                     &retention->observations_size);
}

static bool decides_on_events(const hop_service_type *service) {
    return service->operation_count == 1 &&
           hop_text_equals(hop_type_layout(service->operations->input)->name,
                           "twohop.FailedEvent") &&
           hop_text_equals(hop_type_layout(service->operations->output)->name, "twohop.Decision");
}

static void read_failure_handler(hop_reader *reader, const hop_node *node) {
    hop_assembly *assembly = reader->assembly;
    assembly->failure_handler =
        node == NULL ? HOP_NO_COMPONENT : hop_read_target(reader, node, "on_failed_event");
    if (assembly->failure_handler == HOP_NO_COMPONENT)
        return;

    const hop_component_model *handler = &assembly->components[assembly->failure_handler];
    if (handler->only_holds)
        hop_findings_add(
            reader->findings, node->place,
            "on_failed_event: \"%s\" is a queue or a topic, which decides nothing. Name "
            "a component.",
            handler->name);
    else if (handler->service != NULL && !decides_on_events(handler->service))
        hop_findings_add(reader->findings, node->place,
                         "on_failed_event: \"%s\" implements %s, which cannot decide on failed "
                         "events. Import twohop/recovery.proto, and give its service one "
                         "operation: rpc Decide(twohop.FailedEvent) returns (twohop.Decision).",
                         handler->name, handler->service->name);
}

void hop_read_recovery(hop_reader *reader, const hop_node *root) {
    read_retention(reader->findings, root, &reader->assembly->retention);
    read_failure_handler(reader, hop_node_get(root, "on_failed_event"));
}
