/* The calls of an import that has `amqp`, in a worker; and the replies of such an export. */
#include "components/container/import.h"

#include "bindings/amqp/publisher.h"
#include "runtime/base/headers.h"
#include "runtime/base/memory.h"
#include "runtime/base/text.h"
#include "runtime/schema/service.h"

#include <sodium.h>
#include <stdlib.h>
#include <strings.h>

#define LONGEST_PROPERTY 255

typedef struct {
    const Twohop__Worker__Import__Amqp *amqp;
    hop_schema *schema;
    const hop_service_type *service;
    hop_amqp_publisher publisher;
} amqp_import;

static void *open_import(const Twohop__Worker__Plan *plan, const Twohop__Worker__Import *import,
                         hop_error *error) {
    hop_schema *schema = hop_schema_load(hop_bytes_of_field(plan->schema), error);
    if (schema == NULL)
        return NULL;
    amqp_import *self = hop_allocate(1, sizeof *self);
    self->amqp = import->amqp;
    self->schema = schema;
    self->service = hop_schema_service(schema, import->service);
    hop_amqp_init(&self->publisher.connection, import->amqp->broker, "twohop worker");
    return self;
}

static void close_import(void *argument) {
    amqp_import *self = argument;
    hop_amqp_destroy(&self->publisher.connection);
    hop_schema_free(self->schema);
    free(self);
}

static amqp_bytes_t property_of(const char *text) {
    return hop_amqp_bytes(hop_bytes_at(text, strnlen(text, LONGEST_PROPERTY)));
}

/* RabbitMQ routes by the last two, and the others are of the message that led to this one. */
static bool is_passed_on(const char *name) {
    return !hop_text_starts_with(name, HOP_RETURN_HEADER) &&
           !hop_text_equals(name, HOP_AMQP_ID_HEADER) &&
           !hop_text_equals(name, HOP_AMQP_CORRELATION_HEADER) && strcasecmp(name, "cc") != 0 &&
           strcasecmp(name, "bcc") != 0;
}

static amqp_table_t table_of(hop_bytes headers, hop_arena *arena) {
    amqp_table_entry_t *entries = NULL;
    size_t count = 0;
    for (hop_header_field header; hop_headers_next(&headers, &header);)
        if (is_passed_on(header.name))
            HOP_PUSH(arena, entries, count, hop_amqp_text_entry(header.name, header.value));
    return (amqp_table_t){(int)count, entries};
}

static hop_amqp_letter letter_of(const amqp_import *self, const hop_import_call *call,
                                 hop_arena *arena) {
    const char *routing_key = self->amqp->routing_key;
    return (hop_amqp_letter){
        .exchange = self->amqp->exchange,
        .routing_key = *routing_key != '\0' ? routing_key : call->operation,
        .properties = {._flags = AMQP_BASIC_CONTENT_TYPE_FLAG | AMQP_BASIC_HEADERS_FLAG |
                                 AMQP_BASIC_MESSAGE_ID_FLAG | AMQP_BASIC_TYPE_FLAG,
                       .content_type = property_of("application/x-protobuf"),
                       .headers = table_of(call->headers, arena),
                       .message_id = property_of(call->idempotency_key),
                       .type = property_of(call->operation)},
        .body = call->payload,
        .key = call->idempotency_key,
        .timeout_ms = call->timeout_ms};
}

static bool write_json(hop_amqp_letter *letter, const hop_type *type, hop_arena *arena,
                       hop_error *error) {
    char *json = "{}";
    if (type != NULL && !hop_type_to_json(type, letter->body, arena, &json, error))
        return false;
    letter->body = hop_bytes_of_text(json);
    letter->properties.content_type = property_of("application/json");
    return true;
}

static bool write_message(const amqp_import *self, const hop_import_call *call,
                          hop_amqp_letter *letter, hop_arena *arena, hop_error *error) {
    if (call->media_type != NULL) {
        letter->body = call->document;
        letter->properties.content_type = property_of(call->media_type);
        return true;
    }
    const hop_operation_type *operation = hop_service_find(self->service, call->operation, error);
    return operation != NULL &&
           (!self->amqp->sends_json || write_json(letter, operation->input, arena, error));
}

static const char *header_or_empty(const hop_import_call *call, const char *name) {
    const char *value = hop_headers_find(call->headers, name);
    return value == NULL ? "" : value;
}

static void correlate(hop_amqp_letter *letter, const char *digits, hop_arena *arena) {
    uint8_t *id = hop_arena_take(arena, LONGEST_PROPERTY);
    size_t size = 0;
    if (sodium_hex2bin(id, LONGEST_PROPERTY, digits, strlen(digits), NULL, &size, NULL) != 0 ||
        size == 0)
        return;
    letter->properties._flags |= AMQP_BASIC_CORRELATION_ID_FLAG;
    letter->properties.correlation_id = (amqp_bytes_t){size, id};
}

/* Whoever has asked may have left, and taken its queue along. */
static bool write_reply(const amqp_import *self, const hop_import_call *call,
                        hop_amqp_letter *letter, hop_arena *arena, hop_error *error) {
    const char *type = header_or_empty(call, HOP_RETURN_TYPE_HEADER);
    letter->routing_key = header_or_empty(call, HOP_RETURN_TO_HEADER);
    if (*letter->routing_key == '\0' || strlen(letter->routing_key) > LONGEST_PROPERTY)
        return hop_error_set(error, HOP_INVALID, "it is no reply to a message of the broker");
    letter->may_be_unroutable = true;
    letter->properties.type = property_of(type);
    correlate(letter, header_or_empty(call, HOP_RETURN_CORRELATION_HEADER), arena);
    return !hop_text_equals(header_or_empty(call, HOP_RETURN_FORMAT_HEADER), "json") ||
           write_json(letter, hop_schema_type(self->schema, type), arena, error);
}

static hop_answer *publish(void *argument, const hop_import_call *call, hop_arena *arena) {
    amqp_import *self = argument;
    hop_amqp_letter letter = letter_of(self, call, arena);
    hop_error error;
    if (!(self->amqp->sends_replies ? write_reply : write_message)(self, call, &letter, arena,
                                                                   &error))
        return hop_answer_failure(arena, HOP_ANSWER(REJECTED), "%s", error.text);
    if (hop_amqp_publish(&self->publisher, &letter, &error))
        return hop_answer_new(arena);
    return hop_answer_failure(
        arena, error.code == HOP_CONFLICT ? HOP_ANSWER(EXCEPTION) : HOP_ANSWER(UNAVAILABLE), "%s",
        error.text);
}

const hop_import_binding hop_import_binding_of_library = {
    .open = open_import, .call = publish, .close = close_import};
