#include "bindings/cli/files.h"

#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"
#include "runtime/base/stream.h"
#include "runtime/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool hop_file_read(const char *path, hop_arena *arena, hop_bytes *content, hop_error *error) {
    hop_buffer bytes = {0};
    bool is_standard = hop_text_equals(path, "-");
    const char *name = is_standard ? "standard input" : path;
    bool is_read = is_standard ? hop_stream_read_all(STDIN_FILENO, HOP_LARGEST_MESSAGE_SIZE, &bytes)
                               : hop_stream_read_file(path, HOP_LARGEST_MESSAGE_SIZE, &bytes);
    if (is_read)
        *content = hop_arena_copy(arena, hop_buffer_bytes(&bytes));
    else if (errno == EFBIG)
        hop_error_set(error, HOP_INVALID, "%s is past the largest max_message_size, of %s", name,
                      hop_format_size(HOP_LARGEST_MESSAGE_SIZE).text);
    else
        hop_error_set_errno(error, "cannot read %s", name);
    hop_buffer_free(&bytes);
    return is_read;
}

bool hop_file_write(const char *path, hop_bytes content, hop_error *error) {
    bool is_standard = hop_text_equals(path, "-");
    int file = is_standard ? dup(STDOUT_FILENO)
                           : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool is_written =
        (file >= 0 && hop_stream_write_all(file, content)) ||
        hop_error_set_errno(error, "cannot write %s", is_standard ? "standard output" : path);
    if (file >= 0)
        close(file);
    return is_written;
}
