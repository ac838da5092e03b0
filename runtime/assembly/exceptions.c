/* The `exception_destination` of each destination. */
#include "runtime/assembly/reader.h"
#include "runtime/base/hint.h"
#include "runtime/base/text.h"

#include <strings.h>

static bool is_queue(const hop_assembly *assembly, const hop_destination_model *destination) {
    return destination->kind == HOP_DESTINATION_QUEUE ||
           (destination->kind == HOP_DESTINATION_IMPORT &&
            hop_destination_feeds_link(assembly, destination));
}

static void explain_no_queue(hop_reader *reader, const hop_node *node, const char *name) {
    const hop_assembly *assembly = reader->assembly;
    hop_hint hint = {.wanted = name};
    hop_hint_offer(&hint, "none");
    hop_hint_offer(&hint, HOP_SYSTEM_FAILED_NAME);
    for (size_t index = 0; index < assembly->component_count; index++)
        if (is_queue(assembly, &assembly->destinations[index]))
            hop_hint_offer(&hint, assembly->destinations[index].name);
    hop_findings_add(
        reader->findings, node->place,
        "exception_destination has to be a queue, here or through a zmq import, and "
        "\"%.100s\" %s. %s",
        name, hop_assembly_destination(assembly, name) == NULL ? "does not exist" : "is neither",
        hop_hint_sentence(&hint));
}

/* A queue takes what it is given, but at the far end of a link an export takes only its service. */
static void check_remote_type(hop_reader *reader, const hop_node *node,
                              const hop_destination_model *source,
                              const hop_destination_model *link) {
    const hop_component_model *import = &reader->assembly->components[link->component];
    if (import->import == NULL || import->service == NULL || source->component == HOP_NO_COMPONENT)
        return;
    const char *remote = import->import->zmq->export_name;
    const hop_service_type *service = reader->assembly->components[source->component].service;
    if (remote != NULL && service != NULL && service != import->service &&
        !hop_text_starts_with(remote, HOP_QUEUE_PREFIX))
        hop_findings_add(
            reader->findings, node->place,
            "%s takes only messages of %s, and %s has others. Let the import lead to a "
            "queue, with \"export: queue.NAME\".",
            link->name, import->service->name, source->name);
}

static void read_named(hop_reader *reader, hop_destination_model *destination,
                       const hop_node *node) {
    const hop_assembly *assembly = reader->assembly;
    const char *name = hop_read_text(reader->findings, node, "exception_destination");
    if (name == NULL)
        return;
    const hop_destination_model *named = hop_assembly_destination(assembly, name);
    destination->retries_for_ever = strcasecmp(name, "none") == 0;
    destination->keeps_order = destination->retries_for_ever && destination->ordering == NULL;
    if (destination->retries_for_ever)
        return;
    if (hop_text_equals(name, HOP_SYSTEM_FAILED_NAME)) {
        destination->exception_destination = HOP_TO_FAILED_EVENTS;
    } else if (named != NULL && is_queue(assembly, named)) {
        destination->exception_destination = (size_t)(named - assembly->destinations);
        check_remote_type(reader, node, destination, named);
    } else {
        explain_no_queue(reader, node, name);
    }
}

/* What delivers to a component directly fails as that component's own queue would. An export does
 * not bypass a target that keeps order, so it has no need to keep it too. */
static void set_default(const hop_assembly *assembly, hop_destination_model *destination) {
    bool has_own_default = destination->is_for_clients &&
                           destination != &assembly->destinations[assembly->system_exception];
    destination->exception_destination =
        has_own_default ? assembly->system_exception : HOP_TO_FAILED_EVENTS;
    if (destination->kind < HOP_DESTINATION_SUBSCRIPTION ||
        destination->component >= assembly->system_exception)
        return;
    const hop_destination_model *target = &assembly->destinations[destination->component];
    destination->exception_destination = target->exception_destination;
    destination->keeps_order =
        target->keeps_order && destination->kind == HOP_DESTINATION_SUBSCRIPTION;
    destination->retries_for_ever = destination->keeps_order;
}

static void check_for_cycle(hop_reader *reader, size_t start) {
    const hop_assembly *assembly = reader->assembly;
    size_t next = assembly->destinations[start].exception_destination;
    for (size_t step = 0;
         step < assembly->component_count && next != HOP_TO_FAILED_EVENTS && next != start; step++)
        next = assembly->destinations[next].exception_destination;
    if (next == start)
        hop_findings_add(reader->findings, reader->exception_nodes[start]->place,
                         "exception_destination leads back to %s, so a message would go round for "
                         "ever. End the cycle at system.exception, system.failed or none.",
                         assembly->destinations[start].name);
}

void hop_read_exception_destinations(hop_reader *reader) {
    hop_assembly *assembly = reader->assembly;
    for (size_t index = 0; index < assembly->destination_count; index++) {
        set_default(assembly, &assembly->destinations[index]);
        read_named(reader, &assembly->destinations[index], reader->exception_nodes[index]);
    }
    for (size_t index = 0; index < assembly->component_count; index++)
        check_for_cycle(reader, index);
}
