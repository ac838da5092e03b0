/* The `properties` of a component, as the message that its implementation names. They go by way of
 * JSON with every scalar as a string, which protobuf reads as whatever type the field has. */
#include "runtime/assembly/reader.h"
#include "runtime/base/buffer.h"
#include "runtime/base/hint.h"
#include "runtime/base/text.h"
#include "runtime/schema/json.h"
#include "runtime/schema/payload.h"

static bool append_json(hop_findings *findings, const hop_node *node, hop_buffer *json);

static bool append_string(hop_findings *findings, hop_place place, const char *text,
                          hop_buffer *json) {
    const char *quoted = hop_json_quote(findings->arena, text);
    if (quoted == NULL)
        hop_findings_add(findings, place, "this property is not UTF-8. Check its variables.");
    else
        hop_buffer_append(json, hop_bytes_of_text(quoted));
    return quoted != NULL;
}

static bool append_children(hop_findings *findings, const hop_node *node, hop_buffer *json) {
    bool is_good = true;
    for (size_t index = 0; index < node->child_count; index++) {
        hop_pair child = node->children[index];
        hop_buffer_printf(json, "%s", index > 0 ? "," : "");
        if (child.key != NULL) {
            is_good &= append_string(findings, child.key->place, child.key->text, json);
            hop_buffer_printf(json, ":");
        }
        is_good &= append_json(findings, child.value, json);
    }
    return is_good;
}

static bool append_json(hop_findings *findings, const hop_node *node, hop_buffer *json) {
    if (node->kind == HOP_NODE_EMPTY) {
        hop_buffer_printf(json, "null");
        return true;
    }
    if (node->kind == HOP_NODE_SCALAR) {
        const char *text = hop_read_text(findings, node, "a property");
        return text != NULL && append_string(findings, node->place, text, json);
    }
    hop_buffer_printf(json, node->kind == HOP_NODE_MAP ? "{" : "[");
    bool is_good = append_children(findings, node, json);
    hop_buffer_printf(json, node->kind == HOP_NODE_MAP ? "}" : "]");
    return is_good;
}

/* A field that cannot say "not set" would silently be zero, so it has to be given. */
static bool must_be_given(const ProtobufCFieldDescriptor *field) {
    return field->label == PROTOBUF_C_LABEL_REQUIRED || field->label == PROTOBUF_C_LABEL_NONE;
}

static void check_missing(hop_findings *findings, const hop_type *type, hop_pair entry,
                          const hop_node *properties) {
    const ProtobufCMessageDescriptor *layout = hop_type_layout(type);
    for (size_t index = 0; index < layout->n_fields; index++) {
        const ProtobufCFieldDescriptor *field = &layout->fields[index];
        if (must_be_given(field) && hop_node_get(properties, field->name) == NULL)
            hop_findings_add(findings, (properties != NULL ? properties : entry.key)->place,
                             "property \"%s\" of component \"%s\" is missing. Set it under "
                             "properties, or make it optional in %s.",
                             field->name, entry.key->text, layout->name);
    }
}

static bool check_known(hop_findings *findings, const hop_type *type, const hop_node *key) {
    const ProtobufCMessageDescriptor *layout = hop_type_layout(type);
    hop_hint hint = {.wanted = key->text};
    for (size_t index = 0; index < layout->n_fields; index++) {
        if (hop_text_equals(layout->fields[index].name, key->text))
            return true;
        hop_hint_offer(&hint, layout->fields[index].name);
    }
    hop_findings_add(findings, key->place, "unknown property \"%s\": %s has no such field. %s",
                     key->text, layout->name, hop_hint_sentence(&hint));
    return false;
}

/* Each property is converted alone, so that each mistake has its own place. */
static void read_property(hop_findings *findings, const hop_type *type, hop_pair property,
                          hop_buffer *packed) {
    hop_node alone = {.kind = HOP_NODE_MAP, .children = &property, .child_count = 1};
    hop_buffer json = {0};
    if (check_known(findings, type, property.key) && append_json(findings, &alone, &json)) {
        hop_bytes field = {0};
        hop_error error;
        if (hop_type_from_json(type, hop_buffer_bytes(&json), findings->arena, &field, &error))
            hop_buffer_append(packed, field);
        else
            hop_findings_add(findings, property.value->place, "wrong property \"%s\": %s",
                             property.key->text, error.text);
    }
    hop_buffer_free(&json);
}

static hop_bytes read_message(hop_findings *findings, const hop_type *type, hop_pair entry,
                              const hop_node *properties) {
    size_t earlier_count = findings->count;
    check_missing(findings, type, entry, properties);
    hop_buffer packed = {0}; /* Packed messages of one type, end to end, read as one. */
    for (size_t index = 0; properties != NULL && index < properties->child_count; index++)
        read_property(findings, type, properties->children[index], &packed);
    hop_bytes message = hop_arena_copy(findings->arena, hop_buffer_bytes(&packed));
    hop_buffer_free(&packed);

    hop_error error;
    if (findings->count == earlier_count &&
        !hop_payload_check(hop_type_layout(type), message, &error))
        hop_findings_add(findings, entry.key->place, "wrong properties: %s.", error.text);
    return message;
}

void hop_read_properties(hop_reader *reader, hop_component_model *component, hop_pair entry,
                         const hop_implementation *implementation) {
    hop_findings *findings = reader->findings;
    const hop_node *properties =
        hop_read_map(findings, hop_node_get(entry.value, "properties"), "properties", NULL);
    const hop_type *type = hop_schema_type(reader->assembly->schema, implementation->properties);
    if (type != NULL)
        component->properties = read_message(findings, type, entry, properties);
    else if (implementation->properties[0] != '\0')
        hop_findings_add(findings, entry.key->place,
                         "the properties of \"%s\" are a %s. List its file in PROTOS.",
                         component->name, implementation->properties);
    else if (properties != NULL && properties->child_count > 0)
        hop_findings_add(findings, properties->place,
                         "unknown property \"%s\": component \"%s\" takes none. Remove it, or set "
                         ".properties in HOP_COMPONENT(%s).",
                         properties->children[0].key->text, component->name, implementation->name);
}
