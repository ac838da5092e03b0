#include "runtime/base/stream.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "runtime/base/bounds.h"
#include "runtime/base/text.h"

#define READ_SIZE (256 * HOP_KIB)

ssize_t hop_stream_read(int descriptor, hop_buffer *buffer) {
    uint8_t *room = hop_buffer_reserve(buffer, READ_SIZE);
    ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, room, READ_SIZE));
    if (count > 0)
        hop_buffer_extend(buffer, (size_t)count);
    return count;
}

bool hop_stream_read_all(int descriptor, size_t max_size, hop_buffer *buffer) {
    while (hop_buffer_size(buffer) <= max_size) {
        ssize_t count = hop_stream_read(descriptor, buffer);
        if (count <= 0)
            return count == 0;
    }
    errno = EFBIG;
    return false;
}

bool hop_stream_read_file(const char *path, size_t max_size, hop_buffer *buffer) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_read = hop_stream_read_all(descriptor, max_size, buffer);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return is_read;
}

bool hop_stream_write_all(int descriptor, hop_bytes bytes) {
    while (bytes.size > 0) {
        ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes.data, bytes.size));
        if (count < 0)
            return false;
        bytes = hop_bytes_after(bytes, (size_t)count);
    }
    return true;
}

static const char *keep_trimmed(hop_bytes content, hop_arena *arena) {
    content = hop_text_skip_mark(content);
    while (content.size > 0 && isspace(content.data[content.size - 1]))
        content.size--;
    return hop_is_text(content) ? hop_arena_text(arena, content) : NULL;
}

const char *hop_read_text_file(const char *path, hop_arena *arena, hop_error *error) {
    hop_buffer content = {0};
    const char *text = NULL;
    if (!hop_stream_read_file(path, HOP_MIB, &content))
        hop_error_set_errno(error, "cannot read %s", path);
    else if ((text = keep_trimmed(hop_buffer_bytes(&content), arena)) == NULL)
        hop_error_set(error, HOP_INVALID, "%s is not text. Save it as UTF-8", path);
    hop_buffer_free(&content);
    return text;
}
