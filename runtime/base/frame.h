/* Protobuf messages in a stream of bytes, each behind a header with its size in the machine's own
 * byte order. Frames never leave the machine. */
#pragma once

#include "runtime/base/buffer.h"

typedef enum { HOP_FRAME_WHOLE, HOP_FRAME_PARTIAL, HOP_FRAME_GARBAGE } hop_frame_state;

void hop_frame_append(hop_buffer *stream, const ProtobufCMessage *message);

/* Appends a frame of two packed messages of one type, which protobuf reads as one. */
void hop_frame_append_joined(hop_buffer *stream, hop_bytes first, hop_bytes second);

/* Finds the content of the first frame. If it is whole, hop_frame_consume drops it after use. */
hop_frame_state hop_frame_peek(const hop_buffer *stream, size_t max_size, hop_bytes *content);
void hop_frame_consume(hop_buffer *stream, hop_bytes content);
