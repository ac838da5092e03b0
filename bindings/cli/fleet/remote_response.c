#include "bindings/cli/fleet/remote_response.h"

#include "runtime/admin/admin.h"
#include "runtime/base/bounds.h"
#include "runtime/schema/payload.h"

#define RESPONSE(kind) TWOHOP__ADMIN__RESPONSE__KIND_##kind
#define LARGEST_SUMMARY_SIZE (32 * HOP_MIB)
/* An edited event has two payloads, and JSON is larger than their bytes. */
#define LARGEST_DETAIL_SIZE (4 * HOP_LARGEST_MESSAGE_SIZE)
#define MAX_RESPONSE_GROWTH (64 * HOP_MIB)
#define LONGEST_REST_MS 1000

size_t hop_remote_response_limit(const Twohop__Admin__Request *request) {
    switch (hop_admin_response_kind(request)) {
    case RESPONSE(EVENT):
    case RESPONSE(MESSAGES):
    case RESPONSE(INSTANCE):
    case RESPONSE(OBSERVATIONS):
    case RESPONSE(TRACE):
        return LARGEST_DETAIL_SIZE;
    default:
        return LARGEST_SUMMARY_SIZE;
    }
}

/* It is printed as it is, and compact JSON has no such character. */
static bool has_control_character(const char *json) {
    while ((unsigned char)*json >= ' ')
        json++;
    return *json != '\0';
}

static bool keeps_promises(const ProtobufCMessage *message) {
    const ProtobufCMessageDescriptor *type = message->descriptor;
    if (type == &twohop__admin__payload__descriptor) {
        const Twohop__Admin__Payload *payload = (const void *)message;
        return payload->form_case != TWOHOP__ADMIN__PAYLOAD__FORM_JSON ||
               !has_control_character(payload->json);
    }
    if (type == &twohop__admin__observed__descriptor)
        return ((const Twohop__Admin__Observed *)message)->observation != NULL;
    if (type == &twohop__admin__assembly__operation__descriptor)
        return ((const Twohop__Admin__Assembly__Operation *)message)->watch != NULL;
    return true;
}

static bool is_sound(const ProtobufCMessage *message);

static bool are_sound(const ProtobufCFieldDescriptor *field, const void *values, size_t count) {
    for (size_t index = 0; field->type == PROTOBUF_C_TYPE_ENUM && index < count; index++)
        if (protobuf_c_enum_descriptor_get_value(field->descriptor, ((const int *)values)[index]) ==
            NULL)
            return false;
    for (size_t index = 0; field->type == PROTOBUF_C_TYPE_MESSAGE && index < count; index++) {
        const ProtobufCMessage *part = ((ProtobufCMessage *const *)values)[index];
        if (part != NULL && !is_sound(part))
            return false;
    }
    return true;
}

static bool is_sound_field(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field) {
    const void *value = (const char *)message + field->offset;
    const void *quantifier = (const char *)message + field->quantifier_offset;
    if (field->label == PROTOBUF_C_LABEL_REPEATED)
        return are_sound(field, *(void *const *)value, *(const size_t *)quantifier);
    bool is_unchosen = (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) != 0 &&
                       *(const uint32_t *)quantifier != field->id;
    return is_unchosen || are_sound(field, value, 1);
}

static bool is_sound(const ProtobufCMessage *message) {
    for (size_t index = 0; index < message->descriptor->n_fields; index++)
        if (!is_sound_field(message, &message->descriptor->fields[index]))
            return false;
    return keeps_promises(message);
}

static bool are_whole(const Twohop__Admin__MessagePage *page) {
    for (size_t index = 0; index < page->n_messages; index++)
        if (page->messages[index]->payload == NULL || page->messages[index]->content == NULL)
            return false;
    return true;
}

static bool answers(const Twohop__Admin__Request *request,
                    const Twohop__Admin__Response *response) {
    if (response->kind_case != hop_admin_response_kind(request))
        return response->kind_case == RESPONSE(REFUSAL);
    switch (response->kind_case) {
    case RESPONSE(EVENT):
        return response->event->payload != NULL;
    case RESPONSE(MESSAGES):
        return request->list_messages->detail == TWOHOP__ADMIN__LIST_MESSAGES__DETAIL__SUMMARY ||
               are_whole(response->messages);
    default:
        return true;
    }
}

const Twohop__Admin__Response *hop_remote_response_read(const Twohop__Admin__Request *request,
                                                        hop_bytes bytes, hop_arena *arena) {
    const ProtobufCMessageDescriptor *type = &twohop__admin__response__descriptor;
    hop_error ignored;
    if (!hop_payload_check(type, bytes, &ignored))
        return NULL;
    Twohop__Admin__Response *response =
        hop_arena_unpack_within(arena, type, bytes, MAX_RESPONSE_GROWTH);
    if (response == NULL || !is_sound(&response->base) || !answers(request, response))
        return NULL;
    response->rest_ms = hop_min(response->rest_ms, LONGEST_REST_MS);
    return response;
}
