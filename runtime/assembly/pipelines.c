/* The `pipeline` of an export or an import.
 *
 * That of an export is a component which comes with twohop, between the export and its target. So
 * the engine delivers, retries and fails a document as it does any message. */
#include "runtime/assembly/stages.h"
#include "runtime/base/text.h"
#include "runtime/schema/document.h"
#include "runtime/schema/service.h"

static Twohop__Worker__Pipeline *new_pipeline(hop_reader *reader) {
    return hop_arena_message(&reader->assembly->arena, &twohop__worker__pipeline__descriptor);
}

/* ---- Of an export */

void hop_add_pipeline(hop_reader *reader, const hop_node *exports, hop_pair entry) {
    if (hop_node_get(entry.value, "pipeline") == NULL)
        return;
    hop_component_model *runner = hop_add_helper(reader, HOP_DESTINATION_PIPELINE, exports, entry);
    runner->pipeline = new_pipeline(reader);
    hop_read_runner_limits(reader->findings, entry.value, runner);
}

static size_t find_runner(const hop_assembly *assembly, const hop_destination_model *export) {
    size_t index = 0;
    while (assembly->destinations[index].kind != HOP_DESTINATION_PIPELINE ||
           !hop_text_equals(assembly->destinations[index].short_name, export->short_name))
        index++;
    return index;
}

/* Nobody waits for the messages of a document, so they can have no answers. */
static void take_one_way_operations(hop_pipeline_reading *reading,
                                    const hop_destination_model *export, hop_pair entry) {
    hop_findings *findings = reading->reader->findings;
    const hop_node *listed = hop_node_get(entry.value, "operations");
    for (size_t index = 0; index < export->operation_count; index++) {
        const hop_operation_type *operation = export->operations[index];
        if (operation->is_one_way)
            HOP_PUSH(findings->arena, reading->operations, reading->operation_count, operation);
        else if (listed != NULL)
            hop_findings_add(findings, listed->place,
                             "%s is two-way, and a pipeline waits for no answer. Leave it out.",
                             operation->name);
    }
    if (listed == NULL && export->operation_count > 0 && reading->operation_count == 0)
        hop_findings_add(findings, hop_node_get(entry.value, "target")->place,
                         "a pipeline queues its messages, and \"%s\" has no one-way operation. "
                         "Name a target that has one.",
                         reading->reader->assembly->components[export->component].name);
}

static void wire_to_target(const hop_pipeline_reading *reading, size_t target) {
    hop_assembly *assembly = reading->reader->assembly;
    hop_component_model *runner = reading->owner;
    const char *service = assembly->components[target].service->name;
    runner->pipeline->service = (char *)service;
    runner->pipeline->target = (uint32_t)target;
    runner->service = hop_schema_service(
        assembly->schema,
        hop_arena_printf(&assembly->arena, HOP_DOCUMENT_SERVICE_PREFIX "%s", service));
    hop_wire_model wire = {
        .reference = "target", .target = target, .queues_one_way = true, .timeout_ms = UINT64_MAX};
    HOP_PUSH(&assembly->arena, runner->wires, runner->wire_count, wire);
}

static void offer_documents(const hop_pipeline_reading *reading, hop_destination_model *export) {
    export->operation_count = 0;
    for (size_t index = 0; index < reading->operation_count; index++) {
        hop_error ignored;
        export->operations[export->operation_count++] =
            hop_service_find(reading->owner->service, reading->operations[index]->name, &ignored);
    }
}

void hop_read_receive_pipeline(hop_reader *reader, hop_destination_model *export, hop_pair entry) {
    hop_assembly *assembly = reader->assembly;
    size_t runner = find_runner(assembly, export);
    hop_pipeline_reading reading = {.reader = reader, .owner = &assembly->components[runner]};
    take_one_way_operations(&reading, export, entry);
    hop_read_stages(&reading, hop_node_get(entry.value, "pipeline"));
    if (reading.operation_count == 0)
        return;

    wire_to_target(&reading, export->final_target);
    offer_documents(&reading, export);
    hop_read_watches(reader, reading.owner, entry);
    assembly->destinations[runner].final_target = export->final_target;
    export->component = runner;
}

/* ---- Of an import */

static void check_http(hop_findings *findings, const Twohop__Worker__Import__Http *http,
                       hop_place place) {
    for (size_t index = 0; index < http->n_operations; index++) {
        const char *method = http->operations[index]->method;
        if (hop_text_equals(method, "GET") || hop_text_equals(method, "DELETE"))
            hop_findings_add(findings, place,
                             "a pipeline makes the body of a request, and the %s of %s has none. "
                             "Give that operation an import of its own.",
                             method, http->operations[index]->name);
    }
}

static void check_zmq(hop_findings *findings, const hop_component_model *import, hop_place place) {
    const char *entrance = import->import->zmq->export_name;
    if (entrance != NULL && strchr(entrance, '.') != NULL)
        hop_findings_add(findings, place,
                         "%s cannot take documents. Name an export that has a pipeline.", entrance);
    const hop_operation_type *two_way = hop_service_first_two_way(import->service);
    if (two_way != NULL)
        hop_findings_add(findings, place,
                         "%s.%s is two-way, and a module gives no answer to a document. Use a "
                         "service whose operations are all one-way.",
                         import->service->name, two_way->name);
}

void hop_read_send_pipeline(hop_reader *reader, hop_component_model *import, const hop_node *map) {
    const hop_node *list = hop_node_get(map, "pipeline");
    if (list == NULL || import->service == NULL)
        return;
    import->pipeline = new_pipeline(reader);
    import->pipeline->is_outward = true;
    import->pipeline->service = (char *)import->service->name;

    hop_pipeline_reading reading = {.reader = reader, .owner = import};
    for (size_t index = 0; index < import->service->operation_count; index++)
        HOP_PUSH(&reader->assembly->arena, reading.operations, reading.operation_count,
                 &import->service->operations[index]);
    hop_read_stages(&reading, list);
    if (import->import->http != NULL)
        check_http(reader->findings, import->import->http, list->place);
    else if (import->import->zmq != NULL)
        check_zmq(reader->findings, import, list->place);
}
