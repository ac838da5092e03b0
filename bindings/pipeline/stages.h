/* The stages that come with twohop. Each fails with HOP_INVALID, and names the line if there is
 * one. None quotes the value of a sensitive field. */
#pragma once

#include "runtime/base/buffer.h"
#include "runtime/schema/schema.h"
#include "twohop/worker.pb-c.h"

typedef Twohop__Worker__Pipeline__Stage hop_stage_options;

/* One stage, at work on one document. */
typedef struct {
    const hop_stage_options *options;
    const hop_type *type; /* Of the messages that it reads or writes. */
    uint64_t max_size;    /* The module's max_message_size. */
    uint64_t given_size;  /* What it has made of the document's earlier parts. */
    const char *seed;     /* As in hop_pipeline_run. */
    hop_arena *arena;     /* Lasts as long as the document. */
} hop_stage;

/* Fills `output`, which is empty. A writer's input is a packed message. */
typedef bool hop_transform(const hop_stage *stage, hop_bytes input, hop_buffer *output,
                           hop_error *error);

hop_transform hop_gzip;
hop_transform hop_gunzip;
hop_transform hop_write_json;
hop_transform hop_write_csv;
hop_transform hop_write_xml;

/* Takes packed messages one by one. Each lasts for the call. */
typedef struct {
    bool (*take)(void *self, hop_bytes message, hop_error *error);
    void *self;
} hop_message_taker;

typedef bool hop_split(const hop_stage *stage, hop_bytes document, hop_message_taker taker,
                       hop_error *error);

hop_split hop_read_json;
hop_split hop_read_jsonl;
hop_split hop_read_csv;
hop_split hop_read_xml;

/* Whether a record of which nothing is known is a mistake. It is none if the type has no fields. */
static inline bool hop_stage_expects_fields(const hop_stage *stage) {
    size_t count = 0;
    hop_type_fields(stage->type, &count);
    return count > 0;
}

/* Puts the line in front of an error that is already set. Returns false. */
static inline bool hop_error_at_line(hop_error *error, uint64_t line) {
    return hop_error_prefix(error, "line %llu", (unsigned long long)line);
}
