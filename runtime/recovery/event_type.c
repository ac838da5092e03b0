#include "runtime/recovery/event_type.h"

#include "runtime/base/memory.h"
#include "runtime/schema/service.h"

#include <stdlib.h>

/* `schema` may be NULL. */
static const hop_type *require_type(hop_schema *schema, const char *name, hop_error *error) {
    const hop_type *type = schema == NULL ? NULL : hop_schema_type(schema, name);
    if (type == NULL)
        hop_error_set(error, HOP_INVALID, "the module no longer has the type %s", name);
    return type;
}

static const hop_type *type_of_answer(hop_schema *schema, const Twohop__Callback *callback,
                                      hop_error *error) {
    const char *fault = callback->answer->fault_type;
    return require_type(schema, *fault != '\0' ? fault : callback->answer_type, error);
}

void hop_schema_cache_free(hop_schema_cache *cache) {
    for (size_t index = 0; index < cache->count; index++)
        hop_schema_free(cache->schemas[index]);
    free(cache->schemas);
}

/* The number in a record may be damaged, so this counts. */
static size_t place_of(const hop_directory *directory, const hop_queue *queue) {
    if (!hop_directory_has_own_schema(queue))
        return 0;
    size_t place = 1;
    while (directory->queues[place - 1] != queue)
        place++;
    return place;
}

static hop_schema *schema_of(const hop_event_types *types, const hop_queue *queue) {
    hop_schema_cache *cache = types->cache;
    if (cache->count == 0) { /* Clients add destinations, but none with a schema of its own. */
        cache->count = types->directory->count + 1;
        cache->schemas = hop_allocate(cache->count, sizeof(hop_schema *));
    }
    hop_schema **schema = &cache->schemas[place_of(types->directory, queue)];
    if (*schema != NULL)
        return *schema;
    /* A read that fails gives no bytes, which would be kept for good as a schema with no types. */
    hop_bytes stored = hop_directory_schema_of(queue, types->transaction);
    if (!hop_transaction_has_failed(types->transaction))
        *schema = hop_schema_load(stored, &(hop_error){0});
    return *schema;
}

const hop_service_type *hop_event_types_service(const hop_event_types *types,
                                                const hop_queue *queue) {
    hop_schema *schema = queue == NULL ? NULL : schema_of(types, queue);
    return schema == NULL ? NULL : hop_schema_service(schema, hop_queue_record_of(queue)->service);
}

const hop_type *hop_event_types_named(const hop_event_types *types, const hop_queue *queue,
                                      const char *name) {
    hop_schema *schema = queue == NULL ? NULL : schema_of(types, queue);
    return schema == NULL ? NULL : hop_schema_type(schema, name);
}

const hop_type *hop_event_type(const hop_event_types *types, const hop_event *event,
                               hop_error *error) {
    const hop_queue *queue = hop_directory_resolve(types->directory, event->destination);
    const char *name = hop_message_terms(event->message)->type;
    if (*name != '\0')
        return require_type(queue == NULL ? NULL : schema_of(types, queue), name, error);
    const hop_service_type *service = hop_event_types_service(types, queue);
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

bool hop_event_may_be_sensitive(const hop_event_types *types, const hop_event *event) {
    const hop_queue *queue = hop_directory_resolve(types->directory, event->destination);
    const hop_service_type *service = hop_event_types_service(types, queue);
    bool has_lost_service =
        service == NULL && queue != NULL && *hop_queue_record_of(queue)->service != '\0';
    if (has_lost_service || hop_service_is_sensitive(service))
        return true;
    hop_error ignored;
    const hop_type *type = hop_event_type(types, event, &ignored);
    if (type != NULL)
        return hop_type_is_sensitive(type);
    return hop_message_brings_answer(event->message) ||
           *hop_message_terms(event->message)->type != '\0';
}
