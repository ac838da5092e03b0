/* A message that a test looks at. */
#include "components/testkit/kit.h"
#include "runtime/base/headers.h"
#include "runtime/base/text.h"
#include "runtime/schema/payload.h"

static const char *keep_text(hop_arena *arena, const char *text) {
    return text == NULL ? "" : hop_arena_text(arena, hop_bytes_of_text(text));
}

void hop_kit_keep(hop_test *test, hop_kit_messages *list, hop_test_message message) {
    hop_arena *arena = &test->arena;
    hop_test_message *kept = HOP_NEW(arena, hop_test_message);
    *kept = (hop_test_message){.test = test,
                               .id = keep_text(arena, message.id),
                               .operation = keep_text(arena, message.operation),
                               .type = keep_text(arena, message.type),
                               .payload = hop_arena_copy(arena, message.payload),
                               .headers = hop_arena_copy(arena, message.headers),
                               .attempts = message.attempts,
                               .reason = keep_text(arena, message.reason),
                               .error = keep_text(arena, message.error)};
    HOP_PUSH(arena, list->items, list->count, kept);
}

const void *hop_kit_unpack(hop_test *test, const ProtobufCMessageDescriptor *type,
                           const char *type_name, hop_bytes bytes) {
    hop_error error;
    if (*type_name != '\0' && !hop_text_equals(type_name, type->name))
        hop_kit_mistake(test, "a %s was asked for, and this is a %s", type->name, type_name);
    else if (!hop_payload_check(type, bytes, &error))
        hop_kit_mistake(test, "the bytes are not a %s: %s", type->name, error.text);
    else
        return hop_arena_unpack(&test->arena, type, bytes);
    return NULL;
}

const char *hop_test_message_id(const hop_test_message *message) {
    return message->id;
}

const char *hop_test_message_operation(const hop_test_message *message) {
    return message->operation;
}

const void *hop_test_message_payload(const hop_test_message *message,
                                     const ProtobufCMessageDescriptor *type) {
    return hop_kit_unpack(message->test, type, message->type, message->payload);
}

const char *hop_test_message_header(const hop_test_message *message, const char *name) {
    return hop_headers_find(message->headers, name);
}

unsigned hop_test_message_attempts(const hop_test_message *message) {
    return (unsigned)message->attempts;
}

const char *hop_test_message_reason(const hop_test_message *message) {
    return message->reason;
}

const char *hop_test_message_error(const hop_test_message *message) {
    return message->error;
}
