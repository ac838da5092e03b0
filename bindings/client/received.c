/* What <twohop/client.h> tells of a received message. */
#include "bindings/client/inbox.h"
#include "runtime/base/bounds.h"
#include "runtime/base/headers.h"
#include "runtime/base/text.h"
#include "runtime/schema/payload.h"
#include "runtime/schema/terms.h"

#include <limits.h>
#include <strings.h>

const char *hop_received_id(const hop_received *received) {
    return received->delivery->id;
}

const char *hop_received_destination(const hop_received *received) {
    return received->delivery->message->export_name;
}

const char *hop_received_operation(const hop_received *received) {
    return received->delivery->message->operation;
}

const char *hop_received_type(const hop_received *received) {
    return received->delivery->type;
}

const void *hop_received_bytes(const hop_received *received, size_t *size) {
    ProtobufCBinaryData payload = received->delivery->message->payload;
    *size = payload.len;
    return payload.len == 0 ? (const void *)"" : payload.data;
}

/* An error has no payload, which would pass for an answer with every field at its default. */
static bool may_have_type(const hop_received *received, const char *type) {
    if (*received->delivery->type != '\0')
        return hop_text_equals(received->delivery->type, type);
    const char *reply = hop_received_header(received, HOP_REPLY_HEADER);
    return reply == NULL || !hop_text_equals(reply, "error");
}

void *hop_received_message(const hop_received *received, const ProtobufCMessageDescriptor *type) {
    hop_bytes payload = hop_bytes_of_field(received->delivery->message->payload);
    hop_error ignored;
    return may_have_type(received, type->name) && hop_payload_check(type, payload, &ignored)
               ? hop_arena_unpack(&received->frame->arena, type, payload)
               : NULL;
}

bool hop_received_header_at(const hop_received *received, size_t index, const char **name,
                            const char **value) {
    const Twohop__Wire__Message *message = received->delivery->message;
    if (index >= message->n_headers)
        return false;
    *name = message->headers[index]->name;
    *value = message->headers[index]->value;
    return true;
}

const char *hop_received_header(const hop_received *received, const char *name) {
    hop_header_field header;
    for (size_t index = 0; hop_received_header_at(received, index, &header.name, &header.value);
         index++)
        if (strcasecmp(header.name, name) == 0)
            return header.value;
    return NULL;
}

unsigned hop_received_attempt(const hop_received *received) {
    return (unsigned)hop_min(received->delivery->attempt, UINT_MAX);
}

bool hop_received_redelivered(const hop_received *received) {
    return received->delivery->redelivered;
}

int64_t hop_received_sent_at(const hop_received *received) {
    return received->delivery->sent_at_ms;
}

const char *hop_received_reply_to(const hop_received *received) {
    const char *reply_to = hop_terms_or_defaults(received->delivery->message->terms)->reply_to;
    return *reply_to == '\0' ? NULL : reply_to;
}

const char *hop_received_correlation_id(const hop_received *received) {
    return hop_received_header(received, HOP_CORRELATION_HEADER);
}
