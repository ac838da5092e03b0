#include "runtime/schema/template.h"

#include "runtime/base/text.h"
#include "runtime/schema/field_names.h"

bool hop_template_next(const char **rest, hop_template_piece *piece, hop_arena *arena) {
    if (**rest == '\0')
        return false;
    const char *opening = strchr(*rest, '{');
    const char *closing = opening == NULL ? NULL : strchr(opening, '}');
    if (closing == NULL) {
        *piece = (hop_template_piece){.literal = *rest};
        *rest += strlen(*rest);
        return true;
    }
    piece->literal = hop_arena_text(arena, hop_bytes_at(*rest, (size_t)(opening - *rest)));
    piece->field =
        hop_arena_text(arena, hop_bytes_at(opening + 1, (size_t)(closing - opening - 1)));
    *rest = closing + 1;
    return true;
}

static bool check_path(const ProtobufCMessageDescriptor *type, char *path, hop_error *error) {
    const ProtobufCFieldDescriptor *field = hop_layout_field(type, strsep(&path, "."), error);
    if (field == NULL)
        return false;
    bool is_message = field->type == PROTOBUF_C_TYPE_MESSAGE;
    if (field->label == PROTOBUF_C_LABEL_REPEATED || is_message != (path != NULL))
        return hop_error_set(
            error, HOP_INVALID,
            "field \"%s\" of %s does not give one plain value. Name one that does.", field->name,
            type->name);
    return path == NULL || check_path(field->descriptor, path, error);
}

bool hop_template_check(const char *text, const hop_type *type, hop_arena *arena,
                        hop_error *error) {
    for (hop_template_piece piece; hop_template_next(&text, &piece, arena);) {
        if (strpbrk(piece.literal, "{}") != NULL)
            return hop_error_set(error, HOP_INVALID,
                                 "a brace has no partner. Write a field as {name}.");
        if (piece.field != NULL &&
            !check_path(hop_type_layout(type), hop_arena_printf(arena, "%s", piece.field), error))
            return false;
    }
    return true;
}
