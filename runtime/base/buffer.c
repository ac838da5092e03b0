#include "runtime/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"

#define SMALLEST_CAPACITY 256
#define LARGEST_IDLE_CAPACITY (2 * HOP_MIB)

hop_bytes hop_buffer_bytes(const hop_buffer *buffer) {
    return hop_bytes_after(hop_bytes_at(buffer->data, buffer->end), buffer->start);
}

size_t hop_buffer_size(const hop_buffer *buffer) {
    return buffer->end - buffer->start;
}

const char *hop_buffer_text(hop_buffer *buffer) {
    *hop_buffer_reserve(buffer, 1) = '\0';
    return (const char *)buffer->data + buffer->start;
}

char *hop_buffer_move_text(hop_buffer *buffer, hop_arena *arena) {
    char *text = hop_arena_text(arena, hop_buffer_bytes(buffer));
    hop_buffer_free(buffer);
    return text;
}

static bool has_room(const hop_buffer *buffer, size_t size) {
    return buffer->data != NULL && buffer->capacity - buffer->end >= size;
}

static void make_room(hop_buffer *buffer, size_t size) {
    /* Moving no more bytes than were consumed keeps the cost linear. */
    if (buffer->data != NULL && buffer->start >= hop_buffer_size(buffer)) {
        memmove(buffer->data, buffer->data + buffer->start, hop_buffer_size(buffer));
        buffer->end -= buffer->start;
        buffer->start = 0;
    }
    if (has_room(buffer, size))
        return;
    size_t doubled = hop_max(2 * buffer->capacity, SMALLEST_CAPACITY);
    buffer->capacity = hop_max(doubled, buffer->end + size);
    buffer->data = hop_reallocate(buffer->data, buffer->capacity);
}

uint8_t *hop_buffer_reserve(hop_buffer *buffer, size_t size) {
    if (!has_room(buffer, size))
        make_room(buffer, size);
    return buffer->data + buffer->end;
}

void hop_buffer_extend(hop_buffer *buffer, size_t size) {
    buffer->end += size;
}

void hop_buffer_append(hop_buffer *buffer, hop_bytes bytes) {
    if (bytes.size == 0)
        return;
    memcpy(hop_buffer_reserve(buffer, bytes.size), bytes.data, bytes.size);
    hop_buffer_extend(buffer, bytes.size);
}

void hop_buffer_append_message(hop_buffer *buffer, const ProtobufCMessage *message) {
    uint8_t *room = hop_buffer_reserve(buffer, protobuf_c_message_get_packed_size(message));
    hop_buffer_extend(buffer, protobuf_c_message_pack(message, room));
}

void hop_buffer_printf(hop_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length <= 0)
        return;

    size_t size = (size_t)length + 1;
    va_start(arguments, format);
    vsnprintf((char *)hop_buffer_reserve(buffer, size), size, format, arguments);
    va_end(arguments);
    hop_buffer_extend(buffer, (size_t)length);
}

void hop_buffer_consume(hop_buffer *buffer, size_t size) {
    buffer->start += size;
    if (buffer->start == buffer->end)
        hop_buffer_clear(buffer);
}

void hop_buffer_clear(hop_buffer *buffer) {
    if (buffer->capacity > LARGEST_IDLE_CAPACITY)
        hop_buffer_free(buffer);
    buffer->start = 0;
    buffer->end = 0;
}

void hop_buffer_free(hop_buffer *buffer) {
    free(buffer->data);
    *buffer = (hop_buffer){0};
}
