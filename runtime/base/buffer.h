/* Bytes that grow at the end and are consumed from the front. A zeroed buffer is empty and ready.
 * Pointers into it last until it next grows. */
#pragma once

#include "runtime/base/arena.h"

typedef struct {
    uint8_t *data;
    size_t start;
    size_t end;
    size_t capacity;
} hop_buffer;

hop_bytes hop_buffer_bytes(const hop_buffer *buffer);
size_t hop_buffer_size(const hop_buffer *buffer);

/* The content as a C string. */
const char *hop_buffer_text(hop_buffer *buffer);

/* Returns the content as a C string in `arena`, and frees the buffer. */
HOP_NEVER_NULL char *hop_buffer_move_text(hop_buffer *buffer, hop_arena *arena);

/* Returns room for `size` more bytes, of which hop_buffer_extend keeps those that were filled. */
HOP_NEVER_NULL uint8_t *hop_buffer_reserve(hop_buffer *buffer, size_t size);
void hop_buffer_extend(hop_buffer *buffer, size_t size);

void hop_buffer_append(hop_buffer *buffer, hop_bytes bytes);
void hop_buffer_append_message(hop_buffer *buffer, const ProtobufCMessage *message);
HOP_PRINTF(2, 3) void hop_buffer_printf(hop_buffer *buffer, const char *format, ...);

/* Drops `size` bytes from the front. Once empty, a buffer that grew large gives its memory back. */
void hop_buffer_consume(hop_buffer *buffer, size_t size);
void hop_buffer_clear(hop_buffer *buffer);

/* Leaves the buffer empty and ready. */
void hop_buffer_free(hop_buffer *buffer);
