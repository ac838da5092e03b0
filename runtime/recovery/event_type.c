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

void hop_event_types_free(hop_event_types *types) {
    for (size_t index = 0; types->schemas != NULL && index <= types->directory->count; index++)
        hop_schema_free(types->schemas[index]);
}

/* The number in a record may be damaged, so this counts. */
static size_t place_of(const hop_directory *directory, const hop_queue *queue) {
    if (!hop_queue_record_of(queue)->retired)
        return 0;
    size_t place = 1;
    while (directory->queues[place - 1] != queue)
        place++;
    return place;
}

static hop_schema *schema_of(hop_event_types *types, const hop_queue *queue) {
    if (types->schemas == NULL)
        types->schemas = HOP_NEW_ARRAY(hop_transaction_arena(types->transaction), hop_schema *,
                                       types->directory->count + 1);
    hop_schema **schema = &types->schemas[place_of(types->directory, queue)];
    hop_error ignored;
    if (*schema == NULL)
        *schema = hop_schema_load(hop_directory_schema_of(queue, types->transaction), &ignored);
    return *schema;
}

const hop_service_type *hop_event_types_service(hop_event_types *types, const hop_queue *queue) {
    hop_schema *schema = schema_of(types, queue);
    return schema == NULL ? NULL : hop_schema_service(schema, hop_queue_record_of(queue)->service);
}

const hop_type *hop_event_type(hop_event_types *types, const hop_event *event, hop_error *error) {
    const hop_queue *queue = hop_directory_resolve(types->directory, event->destination);
    const hop_service_type *service = queue == NULL ? NULL : hop_event_types_service(types, queue);
    if (service == NULL) {
        hop_error_set(error, HOP_INVALID, "the store does not describe this event's service");
        return NULL;
    }
    const hop_message *message = event->message;
    if (hop_message_brings_answer(message))
        return type_of_answer(schema_of(types, queue), message->callback, error);
    const hop_operation_type *operation = hop_service_find(service, message->operation, error);
    return operation == NULL ? NULL : operation->input;
}
