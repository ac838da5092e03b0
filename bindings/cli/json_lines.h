/* Reading a JSON Lines file as payloads. It takes a byte-order mark, CRLF, blank lines and a last
 * line with no newline. */
#pragma once

#include "runtime/base/buffer.h"
#include "runtime/schema/schema.h"

/* Start one with the first four set. */
typedef struct {
    int descriptor;
    const char *name; /* For errors. */
    const hop_type *type;
    size_t max_message_size;

    uint64_t line_number;
    bool is_at_end;
    hop_buffer pending;
    hop_arena arena;
} hop_json_lines;

typedef enum { HOP_LINES_PAYLOAD, HOP_LINES_END, HOP_LINES_FAILED } hop_lines_result;

/* The payload lasts until the next call. An error names the line. */
HOP_MUST_USE hop_lines_result hop_json_lines_next(hop_json_lines *lines, hop_bytes *payload,
                                                  hop_error *error);

/* Makes something of the text of one line, which lasts for the call. `arena` lasts until the next
 * line is read. */
typedef struct {
    bool (*read)(void *self, hop_bytes json, hop_arena *arena, hop_error *error);
    void *self;
} hop_line_reader;

/* The same for lines that are not just payloads, so `type` need not be set. */
HOP_MUST_USE hop_lines_result hop_json_lines_read(hop_json_lines *lines, hop_line_reader reader,
                                                  hop_error *error);

/* Does not close the descriptor. */
void hop_json_lines_free(hop_json_lines *lines);
