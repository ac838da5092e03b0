#include "runtime/host/store_pointer.h"

#include "runtime/assembly/environment.h"
#include "runtime/base/bounds.h"
#include "runtime/base/stream.h"
#include "runtime/base/text.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define NEW_FILE_NAME HOP_POINTER_FILE_NAME "-new"
#define MAX_FILE_SIZE (4 * HOP_MIB)

/* Each line is a name, a space and a value. One that would need more lines is left empty. */
static void append_line(hop_buffer *content, const char *name, const char *value) {
    hop_buffer_printf(content, "%s %s\n", name, strchr(value, '\n') == NULL ? value : "");
}

static bool write_file(const hop_data_directory *directory, hop_bytes content) {
    int file = openat(directory->descriptor, NEW_FILE_NAME,
                      O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    bool is_written = hop_stream_write_all(file, content) && fsync(file) == 0;
    return close(file) == 0 && is_written;
}

bool hop_store_pointer_write(const hop_data_directory *directory, const hop_assembly *assembly,
                             const char *descriptor_path, const char *store_id, hop_error *error) {
    char full_path[PATH_MAX];
    hop_buffer content = {0};
    append_line(&content, "module", assembly->module);
    append_line(&content, "database", assembly->store_url->public_text);
    append_line(&content, "store", store_id);
    append_line(&content, "setting", assembly->store_setting);
    append_line(&content, "descriptor",
                realpath(descriptor_path, full_path) == NULL ? descriptor_path : full_path);
    hop_arena arena = {0};
    append_line(&content, "console", hop_console_url(&assembly->listen, &arena));
    hop_arena_free(&arena);
    bool is_written =
        write_file(directory, hop_buffer_bytes(&content))
            ? hop_data_directory_rename(directory, NEW_FILE_NAME, HOP_POINTER_FILE_NAME, error)
            : hop_error_set_errno(error, "cannot write " NEW_FILE_NAME);
    hop_buffer_free(&content);
    return is_written;
}

static const char *read_file(const hop_data_directory *directory, hop_arena *arena,
                             hop_error *error) {
    hop_buffer content = {0};
    int file = openat(directory->descriptor, HOP_POINTER_FILE_NAME, O_RDONLY | O_CLOEXEC);
    bool is_read = (file >= 0 && hop_stream_read_all(file, MAX_FILE_SIZE, &content)) ||
                   hop_error_set_errno(error, "cannot read " HOP_POINTER_FILE_NAME);
    if (file >= 0)
        close(file);
    const char *text = hop_buffer_move_text(&content, arena);
    return is_read ? text : NULL;
}

/* Returns "" if there is no such line. */
static const char *value_in(const char *text, const char *name, hop_arena *arena) {
    const char *start = hop_arena_printf(arena, "%s ", name);
    for (const char *line = text; *line != '\0'; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        if (hop_text_starts_with(line, start))
            return hop_arena_text(arena,
                                  hop_bytes_after(hop_bytes_at(line, length), strlen(start)));
        line += length;
    }
    return "";
}

/* Returns NULL if the environment lacks something, or names another database. */
static const hop_database_url *expand_setting(const char *text, hop_arena *arena) {
    hop_error ignored;
    const char *expanded =
        hop_environment_expand(value_in(text, "setting", arena), false,
                               value_in(text, "descriptor", arena), arena, &ignored);
    const hop_database_url *url =
        expanded == NULL ? NULL : hop_database_url_parse(expanded, arena, &ignored);
    return url != NULL && hop_text_equals(url->public_text, value_in(text, "database", arena))
               ? url
               : NULL;
}

bool hop_store_pointer_read(const hop_data_directory *directory, hop_arena *arena,
                            hop_store_pointer *pointer, hop_error *error) {
    const char *text = read_file(directory, arena, error);
    if (text == NULL)
        return false;
    pointer->module = value_in(text, "module", arena);
    pointer->store_id = value_in(text, "store", arena);
    pointer->console_url = value_in(text, "console", arena);
    pointer->url = expand_setting(text, arena);
    if (pointer->url == NULL)
        pointer->url = hop_database_url_parse(value_in(text, "database", arena), arena, error);
    return (pointer->url != NULL && hop_name_check(pointer->module, error)) ||
           hop_error_set(error, HOP_INVALID,
                         "its file " HOP_POINTER_FILE_NAME " is damaged. Delete it, and run the "
                         "module once");
}
