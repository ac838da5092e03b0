#include "runtime/schema/json_walk.h"

#include "runtime/base/buffer.h"
#include "runtime/base/text.h"

#include <stdlib.h>

static bool is_among(uint8_t byte, const char *characters) {
    return byte != 0 && strchr(characters, byte) != NULL;
}

static void skip_separators(hop_bytes *rest) {
    while (rest->size > 0 && is_among(rest->data[0], " \t\r\n,:"))
        *rest = hop_bytes_after(*rest, 1);
}

static size_t size_of_value(hop_bytes text) {
    size_t depth = 0;
    bool is_quoted = false;
    for (size_t at = 0; at < text.size; at++) {
        uint8_t byte = text.data[at];
        if (is_quoted && byte == '\\')
            at++;
        else if (is_quoted || byte == '"')
            is_quoted ^= byte == '"';
        else if (depth == 0 && is_among(byte, " \t\r\n,:]}"))
            return at;
        else
            depth += (size_t)(is_among(byte, "[{") - is_among(byte, "]}"));
    }
    return text.size;
}

/* Returns nothing at the end of a list or an object. */
static hop_bytes take_value(hop_bytes *rest) {
    skip_separators(rest);
    hop_bytes value = hop_bytes_at(rest->data, size_of_value(*rest));
    *rest = hop_bytes_after(*rest, value.size);
    return value;
}

static hop_bytes unquote(hop_bytes text) {
    return text.size < 2 ? text : hop_bytes_at(text.data + 1, text.size - 2);
}

static bool is_key(hop_json_part part, const char *name) {
    return hop_bytes_compare(part.key, hop_bytes_of_text(name)) == 0;
}

/* An Any has the fields of the type that it names. Returns NULL if that is unknown. */
static const hop_type *type_of_members(const hop_type *type, hop_json_parts parts,
                                       hop_arena *arena) {
    if (type == NULL || !hop_text_equals(hop_type_layout(type)->name, "google.protobuf.Any"))
        return type;
    for (size_t index = 0; index < parts.count; index++) {
        if (!is_key(parts.items[index], "@type"))
            continue;
        const char *name = strrchr(hop_arena_text(arena, unquote(parts.items[index].text)), '/');
        return name == NULL ? NULL : hop_schema_type(hop_type_schema(type), name + 1);
    }
    return NULL;
}

static void describe_member(hop_json_part *member, const hop_type *parent) {
    size_t count = 0;
    const hop_field_type *fields = hop_type_fields(parent, &count);
    for (const hop_field_type *field = fields; field < fields + count; field++) {
        if (!is_key(*member, field->name) && !is_key(*member, field->json_name))
            continue;
        member->field = field->name;
        member->type = field->type;
        member->is_collection = field->is_list || *field->key_kind != '\0';
        member->is_sensitive = field->is_sensitive;
    }
    /* An Any within an Any is its member "value". */
    if (member->field != NULL &&
        hop_text_equals(hop_type_layout(parent)->name, "google.protobuf.Any"))
        member->type = parent;
}

hop_json_part hop_json_whole(const hop_type *type, hop_bytes json) {
    return (hop_json_part){.text = take_value(&json), .type = type};
}

static hop_json_parts cut_up(hop_json_part whole, hop_arena *arena) {
    hop_json_parts parts = {0};
    hop_bytes rest = hop_bytes_after(whole.text, 1);
    for (;;) {
        hop_json_part part = {0};
        if (hop_json_is_object(whole))
            part.key = unquote(take_value(&rest));
        part.text = take_value(&rest);
        if (part.text.size == 0)
            return parts;
        HOP_PUSH(arena, parts.items, parts.count, part);
    }
}

hop_json_parts hop_json_split(hop_json_part whole, hop_arena *arena) {
    if (!hop_json_is_list(whole) && !hop_json_is_object(whole))
        return (hop_json_parts){0};
    hop_json_parts parts = cut_up(whole, arena);
    const hop_type *type = whole.is_collection ? NULL : type_of_members(whole.type, parts, arena);
    for (size_t index = 0; index < parts.count; index++) {
        if (whole.is_collection)
            parts.items[index].type = whole.type;
        else if (type != NULL)
            describe_member(&parts.items[index], type);
    }
    return parts;
}

static hop_bytes name_of(const hop_json_part *part) {
    return part->field == NULL ? part->key : hop_bytes_of_text(part->field);
}

int hop_json_compare_keys(const void *left, const void *right) {
    return hop_bytes_compare(name_of(left), name_of(right));
}

void hop_json_sort(hop_json_parts parts) {
    if (parts.count > 0)
        qsort(parts.items, parts.count, sizeof *parts.items, hop_json_compare_keys);
}

hop_bytes hop_json_join(hop_json_part whole, hop_json_parts parts, hop_arena *arena) {
    if (parts.count == 0)
        return whole.text;
    hop_buffer text = {0};
    for (size_t index = 0; index < parts.count; index++) {
        hop_json_part part = parts.items[index];
        hop_buffer_printf(&text, "%c", index == 0 ? whole.text.data[0] : ',');
        if (hop_json_is_object(whole))
            hop_buffer_printf(&text, "\"%.*s\":", (int)part.key.size, (const char *)part.key.data);
        hop_buffer_append(&text, part.text);
    }
    hop_buffer_printf(&text, "%c", whole.text.data[whole.text.size - 1]);
    return hop_bytes_of_text(hop_buffer_move_text(&text, arena));
}
