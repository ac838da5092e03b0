#include "bindings/http/openapi_types.h"

#include "runtime/base/text.h"

typedef Google__Protobuf__DescriptorProto message_type;
typedef Google__Protobuf__EnumDescriptorProto enum_type;
typedef Google__Protobuf__FieldDescriptorProto field_type;

#define FIELD(name) GOOGLE__PROTOBUF__FIELD_DESCRIPTOR_PROTO__##name
#define WELL_KNOWN "google.protobuf."

#define NUMBER "{\"type\": \"number\"}"
#define INT32 "{\"type\": \"integer\", \"format\": \"int32\"}"
#define UINT32 "{\"type\": \"integer\", \"minimum\": 0, \"maximum\": 4294967295}"
#define INT64 "{\"type\": \"string\", \"format\": \"int64\"}"
#define UINT64 "{\"type\": \"string\", \"format\": \"uint64\"}"
#define BOOLEAN "{\"type\": \"boolean\"}"
#define STRING "{\"type\": \"string\"}"
#define BYTES "{\"type\": \"string\", \"contentEncoding\": \"base64\"}"

static const char *const scalars[] = {
    [FIELD(TYPE__TYPE_DOUBLE)] = NUMBER,  [FIELD(TYPE__TYPE_FLOAT)] = NUMBER,
    [FIELD(TYPE__TYPE_INT64)] = INT64,    [FIELD(TYPE__TYPE_UINT64)] = UINT64,
    [FIELD(TYPE__TYPE_INT32)] = INT32,    [FIELD(TYPE__TYPE_FIXED64)] = UINT64,
    [FIELD(TYPE__TYPE_FIXED32)] = UINT32, [FIELD(TYPE__TYPE_BOOL)] = BOOLEAN,
    [FIELD(TYPE__TYPE_STRING)] = STRING,  [FIELD(TYPE__TYPE_BYTES)] = BYTES,
    [FIELD(TYPE__TYPE_UINT32)] = UINT32,  [FIELD(TYPE__TYPE_SFIXED32)] = INT32,
    [FIELD(TYPE__TYPE_SFIXED64)] = INT64, [FIELD(TYPE__TYPE_SINT32)] = INT32,
    [FIELD(TYPE__TYPE_SINT64)] = INT64,
};

/* The messages that have a form of their own in JSON. */
static const struct {
    const char *name;
    const char *schema;
} well_known[] = {
    {WELL_KNOWN "Timestamp", "{\"type\": \"string\", \"format\": \"date-time\"}"},
    {WELL_KNOWN "Duration", "{\"type\": \"string\", \"examples\": [\"1.5s\"]}"},
    {WELL_KNOWN "FieldMask", STRING},
    {WELL_KNOWN "Any", "{\"type\": \"object\", \"required\": [\"@type\"]}"},
    {WELL_KNOWN "Struct", "{\"type\": \"object\"}"},
    {WELL_KNOWN "ListValue", "{\"type\": \"array\"}"},
    {WELL_KNOWN "Value", "{}"},
    {WELL_KNOWN "DoubleValue", NUMBER},
    {WELL_KNOWN "FloatValue", NUMBER},
    {WELL_KNOWN "Int64Value", INT64},
    {WELL_KNOWN "UInt64Value", UINT64},
    {WELL_KNOWN "Int32Value", INT32},
    {WELL_KNOWN "UInt32Value", UINT32},
    {WELL_KNOWN "BoolValue", BOOLEAN},
    {WELL_KNOWN "StringValue", STRING},
    {WELL_KNOWN "BytesValue", BYTES},
};

/* One of the two is set, if the name has been found. */
typedef struct {
    const message_type *message;
    const enum_type *enumeration;
} definition;

/* What follows "SCOPE." in `name`, or NULL. */
static const char *within(const char *scope, const char *name) {
    size_t length = strlen(scope);
    return strncmp(name, scope, length) == 0 && name[length] == '.' ? name + length + 1 : NULL;
}

static definition find_in_scope(const message_type *scope, const char *name) {
    for (size_t index = 0; index < scope->n_enum_type; index++)
        if (hop_text_equals(scope->enum_type[index]->name, name))
            return (definition){.enumeration = scope->enum_type[index]};
    for (size_t index = 0; index < scope->n_nested_type; index++) {
        const message_type *nested = scope->nested_type[index];
        if (hop_text_equals(nested->name, name))
            return (definition){.message = nested};
        const char *rest = within(nested->name, name);
        if (rest != NULL)
            return find_in_scope(nested, rest);
    }
    return (definition){0};
}

__attribute__((nonnull)) static definition find(const hop_openapi_types *types, const char *name) {
    for (size_t index = 0; index < types->files->n_file; index++) {
        const Google__Protobuf__FileDescriptorProto *file = types->files->file[index];
        message_type scope = {.n_nested_type = file->n_message_type,
                              .nested_type = file->message_type,
                              .n_enum_type = file->n_enum_type,
                              .enum_type = file->enum_type};
        const char *rest = file->package == NULL ? name : within(file->package, name);
        definition found = rest == NULL ? (definition){0} : find_in_scope(&scope, rest);
        if (found.message != NULL || found.enumeration != NULL)
            return found;
    }
    return (definition){0};
}

static json_t *describe_enum(const enum_type *type) {
    json_t *names = json_array();
    for (size_t index = 0; index < type->n_value; index++)
        json_array_append_new(names, json_string(type->value[index]->name));
    return json_pack("{s:s, s:o}", "type", "string", "enum", names);
}

/* A type's name in a field starts with a dot. */
static json_t *describe_value(hop_openapi_types *types, const field_type *field) {
    if (field->type_name != NULL)
        return hop_openapi_type(types, field->type_name + 1);
    return json_loads(scalars[field->type], 0, NULL);
}

static json_t *describe_field(hop_openapi_types *types, const field_type *field) {
    if (field->label != FIELD(LABEL__LABEL_REPEATED))
        return describe_value(types, field);
    const message_type *entry =
        field->type_name == NULL ? NULL : find(types, field->type_name + 1).message;
    if (entry != NULL && entry->options != NULL && entry->options->map_entry)
        return json_pack("{s:s, s:o}", "type", "object", "additionalProperties",
                         describe_value(types, entry->field[1]));
    return json_pack("{s:s, s:o}", "type", "array", "items", describe_value(types, field));
}

static void describe_message(hop_openapi_types *types, const message_type *type, json_t *schema) {
    json_t *properties = json_object();
    json_t *required = json_array();
    for (size_t index = 0; index < type->n_field; index++) {
        const field_type *field = type->field[index];
        json_object_set_new(properties, field->name, describe_field(types, field));
        if (field->label == FIELD(LABEL__LABEL_REQUIRED))
            json_array_append_new(required, json_string(field->name));
    }
    json_object_set_new(schema, "properties", properties);
    if (json_array_size(required) > 0)
        json_object_set(schema, "required", required);
    json_decref(required);
}

/* A message is listed before its fields are described, which ends the recursion of one that holds
 * itself. */
static void define(hop_openapi_types *types, const char *name) {
    definition found = find(types, name);
    json_t *schema = found.enumeration != NULL ? describe_enum(found.enumeration)
                                               : json_pack("{s:s}", "type", "object");
    json_object_set_new(types->schemas, name, schema);
    if (found.message != NULL)
        describe_message(types, found.message, schema);
}

json_t *hop_openapi_type(hop_openapi_types *types, const char *name) {
    for (size_t index = 0; index < HOP_COUNT(well_known); index++)
        if (hop_text_equals(well_known[index].name, name))
            return json_loads(well_known[index].schema, 0, NULL);
    if (json_object_get(types->schemas, name) == NULL)
        define(types, name);
    return json_pack("{s:s+}", "$ref", "#/components/schemas/", name);
}
