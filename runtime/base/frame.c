#include "runtime/base/frame.h"

typedef uint32_t frame_header;

void hop_frame_append(hop_buffer *stream, const ProtobufCMessage *message) {
    frame_header size = (frame_header)protobuf_c_message_get_packed_size(message);
    uint8_t *room = hop_buffer_reserve(stream, sizeof size + size);
    memcpy(room, &size, sizeof size);
    protobuf_c_message_pack(message, room + sizeof size);
    hop_buffer_extend(stream, sizeof size + size);
}

void hop_frame_append_joined(hop_buffer *stream, hop_bytes first, hop_bytes second) {
    frame_header size = (frame_header)(first.size + second.size);
    hop_buffer_append(stream, hop_bytes_at(&size, sizeof size));
    hop_buffer_append(stream, first);
    hop_buffer_append(stream, second);
}

hop_frame_state hop_frame_peek(const hop_buffer *stream, size_t max_size, hop_bytes *content) {
    hop_bytes bytes = hop_buffer_bytes(stream);
    frame_header size = 0;
    if (bytes.size < sizeof size)
        return HOP_FRAME_PARTIAL;
    memcpy(&size, bytes.data, sizeof size);
    if (size > max_size)
        return HOP_FRAME_TOO_LARGE;
    if (bytes.size - sizeof size < size)
        return HOP_FRAME_PARTIAL;
    *content = hop_bytes_at(bytes.data + sizeof size, size);
    return HOP_FRAME_WHOLE;
}

void hop_frame_consume(hop_buffer *stream, hop_bytes content) {
    hop_buffer_consume(stream, sizeof(frame_header) + content.size);
}
