#include "runtime/engine/admission.h"

#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"
#include "runtime/engine/room.h"
#include "runtime/schema/service.h"
#include "runtime/schema/wire_headers.h"

#include <inttypes.h>

bool hop_admit_size(const hop_assembly *assembly, uint64_t size, hop_error *error) {
    if (size > assembly->max_message_size)
        return hop_error_set(error, HOP_INVALID,
                             "a message of %" PRIu64 " bytes is past the max_message_size of %s",
                             size, hop_format_size(assembly->max_message_size).text);
    return hop_room_check_size(assembly, size, error);
}

static bool check_limits(const hop_assembly *assembly, const Twohop__Wire__Message *message,
                         hop_error *error) {
    if (strlen(message->operation) > HOP_MAX_NAME_LENGTH)
        return hop_error_set(error, HOP_INVALID,
                             "the operation's name is past the limit of %d bytes",
                             HOP_MAX_NAME_LENGTH);
    if (message->delay_ms > HOP_MAX_DURATION_MS)
        return hop_error_set(error, HOP_INVALID, "the delay is past the limit of 100 years");
    return hop_admit_size(assembly, message->payload.len, error);
}

static bool check_offered(const hop_listener *export, const char *operation, hop_error *error) {
    const hop_service_type *service = export->target->service;
    hop_error ignored;
    return export->destination->operation_count == service->operation_count ||
           hop_service_find(service, operation, &ignored) == NULL ||
           hop_export_operation(export->destination, operation, error) != NULL;
}

hop_listener *hop_admit(hop_turn *turn, const Twohop__Wire__Message *message, hop_parcel *parcel,
                        hop_error *error) {
    const hop_assembly *assembly = turn->engine->assembly;
    const hop_destination_model *destination =
        hop_assembly_export(assembly, message->export_name, error);
    if (destination == NULL)
        return NULL;
    hop_listener *export = &turn->engine->listeners[destination - assembly->destinations];
    *parcel = (hop_parcel){.operation = message->operation,
                           .payload = hop_bytes_of_field(message->payload),
                           .delay_ms = message->delay_ms};
    bool is_admitted = check_limits(assembly, message, error) &&
                       check_offered(export, message->operation, error) &&
                       hop_headers_of_wire(message, turn->arena, &parcel->headers, error);
    return is_admitted ? export : NULL;
}
