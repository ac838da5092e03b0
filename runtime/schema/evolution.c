#include "runtime/schema/evolution.h"

#include "runtime/base/text.h"
#include "runtime/schema/payload.h"
#include "runtime/schema/wire_field.h"

typedef struct {
    const hop_type *former;
    const hop_type *present;
} type_pair;

static const struct {
    const char *from;
    const char *to;
} widenings[] = {{"int32", "int64"},   {"int32", "enum"},   {"enum", "int32"},
                 {"enum", "int64"},    {"uint32", "int64"}, {"uint32", "uint64"},
                 {"sint32", "sint64"}, {"string", "bytes"}};

static const hop_field_type *field_numbered(const hop_type *type, uint32_t number) {
    size_t count = 0;
    const hop_field_type *fields = hop_type_fields(type, &count);
    for (size_t index = 0; index < count; index++)
        if (fields[index].number == number)
            return &fields[index];
    return NULL;
}

/* On the wire a map is a list of messages. */
static const hop_type *inner_type(const hop_field_type *field) {
    return field->entry != NULL ? field->entry : field->type;
}

static bool is_list(const hop_field_type *field) {
    return field->is_list || field->entry != NULL;
}

static bool can_read(const hop_field_type *former, const hop_field_type *present) {
    if (is_list(former) && !is_list(present))
        return false;
    if (inner_type(former) != NULL || inner_type(present) != NULL)
        return inner_type(former) != NULL && inner_type(present) != NULL;
    for (size_t index = 0; index < HOP_COUNT(widenings); index++)
        if (hop_text_equals(former->kind, widenings[index].from) &&
            hop_text_equals(present->kind, widenings[index].to))
            return true;
    return hop_text_equals(former->kind, present->kind);
}

/* ---- Types */

static bool is_required(const ProtobufCMessageDescriptor *layout, uint32_t number) {
    for (size_t index = 0; index < layout->n_fields; index++)
        if (layout->fields[index].id == number)
            return layout->fields[index].label == PROTOBUF_C_LABEL_REQUIRED;
    return false;
}

static bool has_pair(const type_pair *pairs, size_t count, type_pair wanted) {
    for (size_t index = 0; index < count; index++)
        if (pairs[index].former == wanted.former && pairs[index].present == wanted.present)
            return true;
    return false;
}

static bool field_may_misfit(type_pair owners, const hop_field_type *present) {
    const hop_field_type *former = field_numbered(owners.former, present->number);
    return (former != NULL && !can_read(former, present)) ||
           (is_required(hop_type_layout(owners.present), present->number) &&
            !is_required(hop_type_layout(owners.former), present->number));
}

bool hop_type_may_misfit(const hop_type *former, const hop_type *present, hop_arena *arena) {
    type_pair *pairs = NULL;
    size_t pair_count = 0;
    HOP_PUSH(arena, pairs, pair_count, ((type_pair){former, present}));
    for (size_t next = 0; next < pair_count; next++) {
        size_t count = 0;
        const hop_field_type *fields = hop_type_fields(pairs[next].present, &count);
        for (const hop_field_type *field = fields; field < fields + count; field++) {
            if (field_may_misfit(pairs[next], field))
                return true;
            const hop_field_type *earlier = field_numbered(pairs[next].former, field->number);
            type_pair inner = {earlier == NULL ? NULL : inner_type(earlier), inner_type(field)};
            if (inner.former != NULL && !has_pair(pairs, pair_count, inner))
                HOP_PUSH(arena, pairs, pair_count, inner);
        }
    }
    return false;
}

/* ---- Payloads */

static const char *describe(const hop_field_type *field, hop_arena *arena) {
    if (field->entry != NULL)
        return "a map";
    return hop_arena_printf(arena, "%s%s", field->is_list ? "repeated " : "",
                            field->type == NULL ? field->kind : hop_type_layout(field->type)->name);
}

static const char *find_changed_field(type_pair types, hop_bytes payload, hop_arena *arena) {
    const char *change = NULL;
    for (hop_wire_field value; change == NULL && hop_wire_read_field(&payload, &value);) {
        const hop_field_type *former = field_numbered(types.former, value.number);
        const hop_field_type *present = field_numbered(types.present, value.number);
        if (former == NULL || present == NULL)
            continue;
        if (!can_read(former, present))
            change = hop_arena_printf(arena, "field %s.%s has changed from %s to %s",
                                      hop_type_layout(types.former)->name, former->name,
                                      describe(former, arena), describe(present, arena));
        else if (inner_type(former) != NULL)
            change = find_changed_field((type_pair){inner_type(former), inner_type(present)},
                                        value.content, arena);
    }
    return change;
}

const char *hop_payload_misfit(const hop_type *former, const hop_type *present, hop_bytes payload,
                               hop_arena *arena) {
    hop_error error;
    if (!hop_payload_check(hop_type_layout(former), payload, &error)) /* That bounds the depth. */
        return NULL;
    const char *change = find_changed_field((type_pair){former, present}, payload, arena);
    if (change != NULL || hop_payload_check(hop_type_layout(present), payload, &error))
        return change;
    return hop_arena_printf(arena, "%s no longer takes what was stored: %s",
                            hop_type_layout(present)->name, error.text);
}
