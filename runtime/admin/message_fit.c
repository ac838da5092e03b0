#include "runtime/admin/message_fit.h"

#include "runtime/base/headers.h"
#include "runtime/base/text.h"
#include "runtime/schema/payload.h"
#include "runtime/schema/service.h"

hop_queue *hop_message_origin(const hop_turn *turn, const hop_message *message, hop_error *error) {
    hop_bytes headers = hop_bytes_of_field(message->headers);
    const char *name = hop_headers_find(headers, HOP_ORIGIN_HEADER);
    const char *module = hop_headers_find(headers, HOP_ORIGIN_MODULE_HEADER);
    hop_queue *queue = name == NULL ? NULL : hop_directory_follow(&turn->engine->directory, name);
    if (name == NULL)
        hop_error_set(error, HOP_INVALID, "has no origin to go back to");
    else if (module != NULL && !hop_text_equals(module, turn->engine->module))
        hop_error_set(error, HOP_INVALID, "comes from %.140s of another module, %.128s", name,
                      module);
    else if (queue == NULL || hop_queue_record_of(queue)->retired)
        hop_error_set(error, HOP_INVALID, "comes from %.140s, which is gone", name);
    else
        return queue;
    return NULL;
}

static bool check_service(const hop_service_type *service, hop_newcomer newcomer,
                          hop_error *error) {
    const char *type = newcomer.terms->type;
    const hop_operation_type *operation =
        hop_service_admit(service, newcomer.operation, *newcomer.terms->reply_to != '\0', error);
    if (operation == NULL)
        return false;
    const ProtobufCMessageDescriptor *input = hop_type_layout(operation->input);
    if (*type == '\0')
        return hop_payload_check(input, newcomer.payload, error);
    return hop_text_equals(type, input->name) ||
           hop_error_set(error, HOP_INVALID, "%s.%s takes the type %s, not %.256s", service->name,
                         operation->name, input->name, type);
}

bool hop_queue_check_fit(const hop_turn *turn, const hop_queue *queue, hop_newcomer newcomer,
                         const hop_service_type **service, hop_error *error) {
    const hop_queue_record *record = hop_queue_record_of(queue);
    *service = NULL;
    if (*record->service == '\0')
        return true;
    hop_event_types types = hop_turn_types(turn);
    const hop_service_type *own = hop_event_types_service(&types, queue);
    if (own == NULL)
        return hop_error_set(error, HOP_INVALID, "the store does not describe %s", record->service);
    if (check_service(own, newcomer, error))
        *service = own;
    return *service != NULL || (newcomer.has_been_there && record->is_for_clients);
}
