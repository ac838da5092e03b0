#include "runtime/assembly/environment.h"

#include <stdlib.h>

#include "runtime/base/bounds.h"
#include "runtime/base/stream.h"
#include "runtime/base/text.h"

#define VARIABLE_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define MAX_EXPANDED_SIZE HOP_MIB

#define FILE_PREFIX "file:"

const char *hop_path_beside(const char *descriptor_path, const char *path, hop_arena *arena) {
    const char *slash = strrchr(descriptor_path, '/');
    if (path[0] == '/')
        return path;
    if (slash == NULL)
        return hop_arena_printf(arena, "./%s", path);
    return hop_arena_printf(arena, "%.*s/%s", (int)(slash - descriptor_path), descriptor_path,
                            path);
}

/* `inside` is what stands between the braces. */
static const char *look_up(char *inside, bool is_secret, hop_error *error) {
    size_t length = strspn(inside, VARIABLE_CHARACTERS);
    bool has_default = hop_text_starts_with(inside + length, ":-");
    if (length == 0 || (inside[length] != '\0' && !has_default)) {
        hop_error_set(error, HOP_INVALID,
                      "${%.64s} is no variable. Write ${NAME}, ${NAME:-default} or ${file:PATH}, "
                      "or $${ for a literal ${",
                      inside);
        return NULL;
    }
    inside[length] = '\0';
    const char *value = getenv(inside);
    if (is_secret && (has_default || value == NULL)) {
        hop_error_set(error, HOP_INVALID,
                      has_default ? "a secret takes no default. Write ${%s}"
                                  : "the variable %s is not set. Set it",
                      inside);
        return NULL;
    }
    if (has_default && (value == NULL || *value == '\0'))
        return inside + length + strlen(":-");
    if (value == NULL)
        hop_error_set(error, HOP_INVALID,
                      "the variable %s is not set. Set it, or write ${%s:-default}", inside,
                      inside);
    return value;
}

/* Appends the value of the variable that `text` starts with, and returns what follows, or NULL. */
static const char *expand_variable(const char *text, bool is_secret, const char *descriptor_path,
                                   hop_buffer *result, hop_arena *arena, hop_error *error) {
    const char *inside = text + strlen("${");
    const char *end = strchr(inside, '}');
    if (end == NULL) {
        hop_error_set(error, HOP_INVALID, "${ has no }. Close it, or write $${ for a literal ${");
        return NULL;
    }
    char *name = hop_arena_text(arena, hop_bytes_at(inside, (size_t)(end - inside)));
    bool is_file = hop_text_starts_with(name, FILE_PREFIX) && name[strlen(FILE_PREFIX)] != '-';
    const char *value =
        is_file
            ? hop_read_text_file(
                  hop_path_beside(descriptor_path, name + strlen(FILE_PREFIX), arena), arena, error)
            : look_up(name, is_secret, error);
    if (value == NULL)
        return NULL;
    hop_buffer_append(result, hop_bytes_of_text(value));
    if (hop_buffer_size(result) <= MAX_EXPANDED_SIZE)
        return end + 1;
    hop_error_set(error, HOP_INVALID, "with its variables, the value passes the limit of 1MiB");
    return NULL;
}

const char *hop_environment_expand(const char *text, bool is_secret, const char *descriptor_path,
                                   hop_arena *arena, hop_error *error) {
    hop_buffer result = {0};
    while (text != NULL && *text != '\0') {
        if (hop_text_starts_with(text, "$${")) {
            hop_buffer_append(&result, hop_bytes_of_text("${"));
            text += strlen("$${");
        } else if (hop_text_starts_with(text, "${")) {
            text = expand_variable(text, is_secret, descriptor_path, &result, arena, error);
        } else {
            hop_buffer_append(&result, hop_bytes_at(text, 1));
            text++;
        }
    }
    const char *expanded = text == NULL ? NULL : hop_arena_text(arena, hop_buffer_bytes(&result));
    hop_buffer_free(&result);
    return expanded;
}
