/* Whole reads and writes on blocking file descriptors. On failure errno says why. */
#pragma once

#include <sys/types.h>

#include "runtime/base/buffer.h"
#include "runtime/base/error.h"

/* Appends what one read() gives, and returns its result: 0 at the end, -1 on failure. It works on
 * a descriptor that does not block, too. */
ssize_t hop_stream_read(int descriptor, hop_buffer *buffer);

/* Appends the rest of the stream. Fails with EFBIG once the buffer holds more than `max_size`. */
HOP_MUST_USE bool hop_stream_read_all(int descriptor, size_t max_size, hop_buffer *buffer);
HOP_MUST_USE bool hop_stream_read_file(const char *path, size_t max_size, hop_buffer *buffer);

HOP_MUST_USE bool hop_stream_write_all(int descriptor, hop_bytes bytes);

/* Returns a small text file, such as a key, without a byte-order mark and the white space at its
 * end. The error quotes nothing of it. */
HOP_MUST_USE const char *hop_read_text_file(const char *path, hop_arena *arena, hop_error *error);
