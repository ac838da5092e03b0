#include "runtime/engine/admission.h"

#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"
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
    return hop_terms_check(message->terms, message->delay_ms, error) &&
           hop_admit_size(assembly, message->payload.len, error);
}

static bool check_offered(const hop_listener *export, const char *operation, hop_error *error) {
    const hop_service_type *service = export->target->service;
    hop_error ignored;
    return export->destination->operation_count == service->operation_count ||
           hop_service_find(service, operation, &ignored) == NULL ||
           hop_export_operation(export->destination, operation, error) != NULL;
}

static bool check_operation(const hop_listener *entrance, const Twohop__Wire__Message *message,
                            hop_error *error) {
    if (hop_is_export(entrance))
        return check_offered(entrance, message->operation, error);
    if (hop_component_takes_any_type(entrance->target))
        return true;
    const hop_service_type *service = entrance->target->service;
    const hop_terms *terms = hop_terms_or_defaults(message->terms);
    const hop_operation_type *operation = hop_service_find(service, message->operation, error);
    if (operation == NULL)
        return false;
    const char *input = hop_type_layout(operation->input)->name;
    if (*terms->type != '\0' && !hop_text_equals(terms->type, input))
        return hop_error_set(error, HOP_INVALID, "%s.%s takes a %s, and this is a %.128s",
                             service->name, operation->name, input, terms->type);
    return operation->is_one_way || *terms->reply_to != '\0' ||
           hop_error_set(error, HOP_INVALID,
                         "%s.%s has an answer. Name a queue for it, in reply_to", service->name,
                         operation->name);
}

static bool is_temporary(const char *name) {
    return hop_text_starts_with(name, HOP_TEMPORARY_QUEUE_PREFIX);
}

static bool check_reply_to(const hop_assembly *assembly, const hop_terms *terms, hop_error *error) {
    return terms == NULL || *terms->reply_to == '\0' || is_temporary(terms->reply_to) ||
           hop_assembly_entrance(assembly, terms->reply_to, error) != NULL ||
           hop_error_prefix(error, "reply_to");
}

/* Whoever replies to a client that has left has done nothing wrong, and must not be held up. */
static hop_listener *find_entrance(const hop_engine *engine, const char *name, hop_parcel *parcel,
                                   hop_error *error) {
    const hop_assembly *assembly = engine->assembly;
    if (is_temporary(name)) {
        hop_listener *queue = hop_listener_named(engine, name);
        parcel->is_for_nobody = queue == NULL;
        return queue != NULL ? queue : &engine->listeners[assembly->system_exception];
    }
    const hop_destination_model *destination = hop_assembly_entrance(assembly, name, error);
    return destination == NULL ? NULL : &engine->listeners[destination - assembly->destinations];
}

hop_listener *hop_admit(const hop_engine *engine, const Twohop__Wire__Message *message,
                        hop_parcel *parcel, hop_arena *arena, hop_error *error) {
    *parcel = (hop_parcel){.operation = message->operation,
                           .payload = hop_bytes_of_field(message->payload),
                           .delay_ms = message->delay_ms,
                           .terms = message->terms};
    hop_listener *entrance = find_entrance(engine, message->export_name, parcel, error);
    if (entrance == NULL)
        return NULL;
    if (!check_limits(engine->assembly, message, error) ||
        !check_reply_to(engine->assembly, message->terms, error) ||
        !hop_headers_of_wire(message, arena, &parcel->headers, error))
        return NULL;
    if (entrance->destination->is_for_clients && hop_headers_are_of_guest(parcel->headers))
        return entrance;
    parcel->service = entrance->target->service;
    return check_operation(entrance, message, error) ? entrance : NULL;
}
