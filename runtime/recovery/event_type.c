#include "runtime/recovery/event_type.h"

#include "runtime/schema/service.h"

static const hop_type *type_of_answer(hop_schema *schema, const Twohop__Callback *callback,
                                      hop_error *error) {
    const char *fault = callback->answer->fault_type;
    const char *name = *fault != '\0' ? fault : callback->answer_type;
    const hop_type *type = hop_schema_type(schema, name);
    if (type == NULL)
        hop_error_set(error, HOP_INVALID, "the module no longer has the type %s", name);
    return type;
}

const hop_type *hop_event_type(hop_transaction *transaction, const hop_event *event,
                               const hop_directory *directory, hop_schema **schema,
                               hop_error *error) {
    const hop_queue *queue = hop_directory_resolve(directory, event->destination);
    *schema =
        queue == NULL ? NULL : hop_schema_load(hop_directory_schema_of(queue, transaction), error);
    const hop_service_type *service =
        *schema == NULL ? NULL : hop_schema_service(*schema, hop_queue_record_of(queue)->service);
    if (service == NULL) {
        hop_error_set(error, HOP_INVALID, "the store does not describe this event's service");
        return NULL;
    }
    const hop_message *message = event->message;
    if (hop_message_brings_answer(message))
        return type_of_answer(*schema, message->callback, error);
    const hop_operation_type *operation = hop_service_find(service, message->operation, error);
    return operation == NULL ? NULL : operation->input;
}
