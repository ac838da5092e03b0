#include "components/container/message_text.h"

#include <inttypes.h>

#include "runtime/base/buffer.h"
#include "runtime/base/text.h"

typedef Twohop__Worker__Plan plan_of_module;

static void append_message(hop_buffer *text, const plan_of_module *plan,
                           const ProtobufCMessage *message);

static size_t size_of(ProtobufCType type) {
    switch (type) {
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_SFIXED64:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_DOUBLE:
        return sizeof(uint64_t);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
        return sizeof(void *);
    case PROTOBUF_C_TYPE_BYTES:
        return sizeof(ProtobufCBinaryData);
    default:
        return sizeof(uint32_t);
    }
}

static void append_enum(hop_buffer *text, const ProtobufCEnumDescriptor *type, int number) {
    const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value(type, number);
    if (value != NULL)
        hop_buffer_printf(text, "%s", value->name);
    else
        hop_buffer_printf(text, "%d", number);
}

static void append_value(hop_buffer *text, const plan_of_module *plan,
                         const ProtobufCFieldDescriptor *field, const void *value) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_SINT32:
    case PROTOBUF_C_TYPE_SFIXED32:
        hop_buffer_printf(text, "%" PRId32, *(const int32_t *)value);
        break;
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_SFIXED64:
        hop_buffer_printf(text, "%" PRId64, *(const int64_t *)value);
        break;
    case PROTOBUF_C_TYPE_UINT32:
    case PROTOBUF_C_TYPE_FIXED32:
        hop_buffer_printf(text, "%" PRIu32, *(const uint32_t *)value);
        break;
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
        hop_buffer_printf(text, "%" PRIu64, *(const uint64_t *)value);
        break;
    case PROTOBUF_C_TYPE_FLOAT:
        hop_buffer_printf(text, "%.7g", (double)*(const float *)value);
        break;
    case PROTOBUF_C_TYPE_DOUBLE:
        hop_buffer_printf(text, "%.15g", *(const double *)value);
        break;
    case PROTOBUF_C_TYPE_BOOL:
        hop_buffer_printf(text, "%s", *(const protobuf_c_boolean *)value ? "true" : "false");
        break;
    case PROTOBUF_C_TYPE_ENUM:
        append_enum(text, field->descriptor, *(const int *)value);
        break;
    case PROTOBUF_C_TYPE_STRING:
        hop_buffer_printf(text, "\"%s\"", *(const char *const *)value);
        break;
    case PROTOBUF_C_TYPE_BYTES:
        hop_buffer_printf(text, "<%zu bytes>", ((const ProtobufCBinaryData *)value)->len);
        break;
    case PROTOBUF_C_TYPE_MESSAGE:
        append_message(text, plan, *(const ProtobufCMessage *const *)value);
        break;
    }
}

static const void *member_at(const void *start, size_t offset) {
    return (const uint8_t *)start + offset;
}

static bool is_set(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field) {
    static const uint8_t zero[sizeof(ProtobufCBinaryData)];
    const void *quantifier = member_at(message, field->quantifier_offset);
    const void *value = member_at(message, field->offset);
    if (field->label == PROTOBUF_C_LABEL_REPEATED)
        return *(const size_t *)quantifier > 0;
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)
        return *(const uint32_t *)quantifier == field->id;
    if (field->quantifier_offset != 0)
        return *(const protobuf_c_boolean *)quantifier;
    if (field->type == PROTOBUF_C_TYPE_STRING)
        return *(const void *const *)value != field->default_value;
    return field->label == PROTOBUF_C_LABEL_REQUIRED ||
           memcmp(value, zero, size_of(field->type)) != 0;
}

static bool is_sensitive(const plan_of_module *plan, const ProtobufCMessageDescriptor *type,
                         const ProtobufCFieldDescriptor *field) {
    size_t length = strlen(type->name);
    for (size_t index = 0; index < plan->n_sensitive_fields; index++) {
        const char *name = plan->sensitive_fields[index];
        if (hop_text_starts_with(name, type->name) && name[length] == '.' &&
            hop_text_equals(name + length + 1, field->name))
            return true;
    }
    return false;
}

static void append_field(hop_buffer *text, const plan_of_module *plan,
                         const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field) {
    const void *value = member_at(message, field->offset);
    if (field->label != PROTOBUF_C_LABEL_REPEATED) {
        append_value(text, plan, field, value);
        return;
    }
    const void *items = *(const void *const *)value;
    size_t count = *(const size_t *)member_at(message, field->quantifier_offset);
    for (size_t index = 0; index < count; index++) {
        hop_buffer_printf(text, "%s", index == 0 ? "[" : ", ");
        append_value(text, plan, field, member_at(items, index * size_of(field->type)));
    }
    hop_buffer_printf(text, "]");
}

static void append_message(hop_buffer *text, const plan_of_module *plan,
                           const ProtobufCMessage *message) {
    const char *separator = "";
    hop_buffer_printf(text, "{");
    for (size_t index = 0; index < message->descriptor->n_fields; index++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[index];
        if (!is_set(message, field))
            continue;
        hop_buffer_printf(text, "%s%s: ", separator, field->name);
        if (is_sensitive(plan, message->descriptor, field))
            hop_buffer_printf(text, HOP_MASK);
        else
            append_field(text, plan, message, field);
        separator = ", ";
    }
    hop_buffer_printf(text, "}");
}

char *hop_message_text(const ProtobufCMessage *message, const plan_of_module *plan,
                       hop_arena *arena) {
    hop_buffer text = {0};
    hop_buffer_printf(&text, "%s ", message->descriptor->name);
    append_message(&text, plan, message);
    return hop_buffer_move_text(&text, arena);
}
