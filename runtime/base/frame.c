#include "runtime/base/frame.h"

/* The check shows stray bytes at once. Without it they would pass for the start of a long frame. */
typedef struct {
    uint32_t size;
    uint32_t check;
} frame_header;

static frame_header header_for(size_t size) {
    return (frame_header){.size = (uint32_t)size, .check = ~(uint32_t)size};
}

void hop_frame_append(hop_buffer *stream, const ProtobufCMessage *message) {
    frame_header header = header_for(protobuf_c_message_get_packed_size(message));
    uint8_t *room = hop_buffer_reserve(stream, sizeof header + header.size);
    memcpy(room, &header, sizeof header);
    protobuf_c_message_pack(message, room + sizeof header);
    hop_buffer_extend(stream, sizeof header + header.size);
}

void hop_frame_append_joined(hop_buffer *stream, hop_bytes first, hop_bytes second) {
    frame_header header = header_for(first.size + second.size);
    hop_buffer_append(stream, hop_bytes_at(&header, sizeof header));
    hop_buffer_append(stream, first);
    hop_buffer_append(stream, second);
}

hop_frame_state hop_frame_peek(const hop_buffer *stream, size_t max_size, hop_bytes *content) {
    hop_bytes bytes = hop_buffer_bytes(stream);
    frame_header header;
    if (bytes.size < sizeof header)
        return HOP_FRAME_PARTIAL;

    memcpy(&header, bytes.data, sizeof header);
    if (header.check != header_for(header.size).check || header.size > max_size)
        return HOP_FRAME_GARBAGE;
    if (bytes.size - sizeof header < header.size)
        return HOP_FRAME_PARTIAL;

    *content = hop_bytes_at(bytes.data + sizeof header, header.size);
    return HOP_FRAME_WHOLE;
}

void hop_frame_consume(hop_buffer *stream, hop_bytes content) {
    hop_buffer_consume(stream, sizeof(frame_header) + content.size);
}
