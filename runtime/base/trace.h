/* W3C trace context: which request a message belongs to. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/id.h"

#define HOP_TRACE_HEADER "traceparent"

typedef struct {
    uint64_t high;
    uint64_t low;
} hop_trace_id;

typedef struct {
    hop_trace_id id;
    uint64_t span; /* Of the sender. */
    uint8_t flags;
} hop_trace;

typedef struct {
    char text[33];
} hop_trace_text;

hop_trace_text hop_trace_format(hop_trace_id id);
hop_trace_text hop_span_format(uint64_t span);

/* Takes 32 hexadecimal digits, or a whole traceparent. */
bool hop_trace_id_parse(const char *text, hop_trace_id *id);

/* Returns false unless `headers` have a sound traceparent. */
bool hop_trace_find(hop_bytes headers, hop_trace *trace);

/* The trace that `headers` name. A message with none begins one that follows from its id, so
 * nothing has to be stored for it, and such traces ascend as ids do. */
hop_trace hop_trace_of(hop_id message, hop_bytes headers);

/* Returns `headers` with this traceparent in place of any other, if there is room for it. */
hop_bytes hop_trace_put(hop_bytes headers, hop_trace trace, hop_arena *arena);
