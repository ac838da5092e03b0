#include "runtime/schema/field_names.h"

#include "runtime/base/hint.h"
#include "runtime/base/text.h"

#include <ctype.h>

#define NO_BREAK_SPACE "\xC2\xA0"

static const char *skip_spacing(const char *name) {
    name += strspn(name, " \t\r\n._-");
    while (hop_text_starts_with(name, NO_BREAK_SPACE)) {
        name += strlen(NO_BREAK_SPACE);
        name += strspn(name, " \t\r\n._-");
    }
    return name;
}

/* Returns what follows `start` in `name`, or NULL if that begins otherwise. */
static const char *skip_start(const char *name, const char *start) {
    for (;; name++, start++) {
        name = skip_spacing(name);
        start = skip_spacing(start);
        if (*start == '\0')
            return name;
        if (tolower((unsigned char)*name) != tolower((unsigned char)*start))
            return NULL;
    }
}

bool hop_names_agree(const char *left, const char *right) {
    const char *rest = skip_start(left, right);
    return rest != NULL && *rest == '\0';
}

const hop_field_type *hop_field_named(const hop_type *type, const char *name) {
    size_t count = 0;
    const hop_field_type *fields = hop_type_fields(type, &count);
    for (size_t index = 0; index < count; index++)
        if (hop_text_equals(fields[index].name, name) ||
            hop_text_equals(fields[index].json_name, name))
            return &fields[index];

    const hop_field_type *found = NULL;
    size_t found_count = 0;
    for (size_t index = 0; index < count; index++) {
        if (!hop_names_agree(name, fields[index].name))
            continue;
        found = &fields[index];
        found_count++;
    }
    return found_count == 1 ? found : NULL;
}

static bool extend_path(const hop_type *type, const char *name, hop_field_path *path);

static bool extend_through_message(const hop_type *type, const char *name, hop_field_path *path) {
    size_t count = 0;
    const hop_field_type *fields = hop_type_fields(type, &count);
    for (size_t index = 0; index < count && path->count + 1 < HOP_MAX_FIELD_PATH; index++) {
        const hop_field_type *field = &fields[index];
        const char *rest = skip_start(name, field->name);
        if (rest == NULL || hop_field_is_repeated(field) || hop_field_record(field) == NULL)
            continue;
        path->fields[path->count++] = field;
        if (extend_path(field->type, rest, path))
            return true;
        path->count--;
    }
    return false;
}

/* Where a type has both address.city and address_city, a dot tells them apart. */
static bool extend_path(const hop_type *type, const char *name, hop_field_path *path) {
    const hop_field_type *own = hop_field_named(type, name);
    if ((own == NULL || strchr(name, '.') != NULL) && extend_through_message(type, name, path))
        return true;
    if (own != NULL)
        path->fields[path->count++] = own;
    return own != NULL;
}

bool hop_field_path_find(const hop_type *type, const char *name, hop_field_path *path) {
    path->count = 0;
    return extend_path(type, name, path);
}

bool hop_field_explain_unknown(const hop_type *type, const char *name, hop_error *error) {
    size_t count = 0;
    const hop_field_type *fields = hop_type_fields(type, &count);
    hop_hint hint = {.wanted = name};
    for (size_t index = 0; index < count; index++) {
        const hop_field_type *field = &fields[index];
        size_t length = strlen(field->name);
        if (strncmp(name, field->name, length) == 0 && name[length] == '.' &&
            !hop_field_is_repeated(field) && hop_field_record(field) != NULL &&
            strlen(name) < sizeof hint.names)
            return hop_field_explain_unknown(field->type, name + length + 1, error);
        hop_hint_offer(&hint, field->name);
    }
    return hop_error_set(error, HOP_INVALID, "%s has no field \"%.100s\". %s",
                         hop_type_layout(type)->name, name, hop_hint_sentence(&hint));
}

const char *hop_type_short_name(const hop_type *type) {
    const char *name = hop_type_layout(type)->name;
    const char *last_dot = strrchr(name, '.');
    return last_dot == NULL ? name : last_dot + 1;
}

bool hop_type_is_well_known(const hop_type *type) {
    return hop_text_starts_with(hop_type_layout(type)->name, "google.protobuf.");
}

const ProtobufCFieldDescriptor *hop_layout_field(const ProtobufCMessageDescriptor *type,
                                                 const char *name, hop_error *error) {
    hop_hint hint = {.wanted = name};
    for (size_t index = 0; index < type->n_fields; index++) {
        if (hop_text_equals(type->fields[index].name, name))
            return &type->fields[index];
        hop_hint_offer(&hint, type->fields[index].name);
    }
    hop_error_set(error, HOP_INVALID, "%s has no field \"%.128s\". %s", type->name, name,
                  hop_hint_sentence(&hint));
    return NULL;
}
