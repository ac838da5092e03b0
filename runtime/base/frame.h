/* The frames on the pipes between the engine and a worker, each behind a header with its size and
 * kind. Frames never leave the machine, so numbers are in its own byte order.
 *
 * What passes for every message has a fixed layout, which takes a tenth of protobuf-c's time. */
#pragma once

#include "runtime/base/buffer.h"

typedef enum {
    HOP_FRAME_PROTOBUF, /* A Command or a Report, of proto/twohop/worker.proto. */
    HOP_FRAME_DELIVERY, /* A 64-bit ticket, and what hop_delivery_pack writes. */
    HOP_FRAME_TRIAL,    /* A 64-bit ticket, and the 32-bit index of a component to open. */
    HOP_FRAME_SUCCESS,  /* A plain outcome that is DONE. See runtime/schema/reports.h. */
} hop_frame_kind;

typedef struct {
    hop_frame_kind kind; /* From a worker, it may be any number. */
    hop_bytes content;
} hop_frame;

typedef enum { HOP_FRAME_WHOLE, HOP_FRAME_PARTIAL, HOP_FRAME_GARBAGE } hop_frame_state;

/* Appends a frame, and returns its content for the caller to fill in. */
HOP_NEVER_NULL uint8_t *hop_frame_add(hop_buffer *stream, hop_frame_kind kind, size_t size);
void hop_frame_append(hop_buffer *stream, const ProtobufCMessage *message);

/* Finds the first frame. If it is whole, hop_frame_consume drops it after use. */
hop_frame_state hop_frame_peek(const hop_buffer *stream, size_t max_size, hop_frame *frame);
void hop_frame_consume(hop_buffer *stream, hop_frame frame);
