#include "bindings/cli/editor.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/base/bounds.h"
#include "runtime/base/stream.h"
#include "runtime/base/text.h"

#define SUFFIX ".json"
#define MAX_TEXT_SIZE (512 * HOP_MIB)

/* $EDITOR may hold options, so a shell reads it. The path is an argument, and so stays text. */
static bool run_editor(const char *editor, const char *path, hop_arena *arena, hop_error *error) {
    char *arguments[] = {"sh", "-c",         hop_arena_printf(arena, "%s \"$1\"", editor),
                         "sh", (char *)path, NULL};
    pid_t child = 0;
    errno = posix_spawn(&child, "/bin/sh", NULL, NULL, arguments, environ);
    if (errno != 0)
        return hop_error_set_errno(error, "cannot run $EDITOR");
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child || status != 0)
        return hop_error_set(error, HOP_INVALID, "$EDITOR (%s) failed, so nothing is changed",
                             editor);
    return true;
}

static bool read_back(const char *path, const char **text, hop_arena *arena, hop_error *error) {
    hop_buffer saved = {0};
    bool is_read = hop_stream_read_file(path, MAX_TEXT_SIZE, &saved) ||
                   hop_error_set_errno(error, "cannot read %s", path);
    if (is_read && !hop_is_text(hop_buffer_bytes(&saved)))
        is_read = hop_error_set(error, HOP_INVALID, "nothing is changed: save the file as UTF-8");
    *text = hop_buffer_move_text(&saved, arena);
    return is_read;
}

bool hop_edit_text(const char **text, const char **path, hop_arena *arena, hop_error *error) {
    const char *editor = getenv("EDITOR");
    if (editor == NULL || *editor == '\0')
        return hop_error_set(error, HOP_USAGE,
                             "give --set FIELD=VALUE or --payload JSON, or set $EDITOR");
    const char *directory = getenv("TMPDIR");
    char *name =
        hop_arena_printf(arena, "%s/twohop-XXXXXX" SUFFIX, directory == NULL ? "/tmp" : directory);
    int descriptor = mkostemps(name, strlen(SUFFIX), O_CLOEXEC);
    if (descriptor < 0)
        return hop_error_set_errno(error, "cannot make %s", name);
    bool is_written = hop_stream_write_all(descriptor, hop_bytes_of_text(*text)) ||
                      hop_error_set_errno(error, "cannot write %s", name);
    close(descriptor);

    *path = name;
    if (is_written && run_editor(editor, name, arena, error) && read_back(name, text, arena, error))
        return true;
    unlink(name);
    return false;
}
