#include "runtime/base/frame.h"

/* The check shows stray bytes at once. Without it they would pass for the start of a long frame. */
typedef struct {
    uint32_t size;
    uint32_t check;
    uint32_t kind;
} frame_header;

uint8_t *hop_frame_add(hop_buffer *stream, hop_frame_kind kind, size_t size) {
    frame_header header = {.size = (uint32_t)size, .check = ~(uint32_t)size, .kind = kind};
    uint8_t *room = hop_buffer_reserve(stream, sizeof header + size);
    hop_buffer_extend(stream, sizeof header + size);
    return mempcpy(room, &header, sizeof header);
}

void hop_frame_append(hop_buffer *stream, const ProtobufCMessage *message) {
    size_t size = protobuf_c_message_get_packed_size(message);
    protobuf_c_message_pack(message, hop_frame_add(stream, HOP_FRAME_PROTOBUF, size));
}

hop_frame_state hop_frame_peek(const hop_buffer *stream, size_t max_size, hop_frame *frame) {
    hop_bytes rest = hop_buffer_bytes(stream);
    frame_header header;
    if (!hop_bytes_read(&rest, &header, sizeof header))
        return HOP_FRAME_PARTIAL;
    if (header.check != ~header.size || header.size > max_size)
        return HOP_FRAME_GARBAGE;
    if (rest.size < header.size)
        return HOP_FRAME_PARTIAL;
    *frame = (hop_frame){header.kind, hop_bytes_at(rest.data, header.size)};
    return HOP_FRAME_WHOLE;
}

void hop_frame_consume(hop_buffer *stream, hop_frame frame) {
    hop_buffer_consume(stream, sizeof(frame_header) + frame.content.size);
}
