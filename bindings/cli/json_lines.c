#include "bindings/cli/json_lines.h"

#include <ctype.h>
#include <inttypes.h>

#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"
#include "runtime/base/stream.h"
#include "runtime/base/text.h"
#include "runtime/schema/json.h"

/* JSON is larger than its payload, and a saved message has that in base64 too. This much larger, a
 * line is taken to be past the limit unread. */
static size_t max_line_size(const hop_json_lines *lines) {
    return 8 * lines->max_message_size + HOP_MIB;
}

static bool refuse_size(const hop_json_lines *lines, hop_error *error) {
    return hop_error_set(error, HOP_INVALID, "the message is past the max_message_size of %s",
                         hop_format_size(lines->max_message_size).text);
}

/* Finds the next line, with its newline, at the front of what is pending. At the end it is empty.
 */
static bool read_line(hop_json_lines *lines, hop_bytes *line, hop_error *error) {
    for (size_t searched = 0;;) {
        *line = hop_buffer_bytes(&lines->pending);
        hop_bytes fresh = hop_bytes_after(*line, searched);
        const uint8_t *newline = fresh.size == 0 ? NULL : memchr(fresh.data, '\n', fresh.size);
        if (newline != NULL)
            line->size = (size_t)(newline - line->data) + 1;
        if (newline != NULL || lines->is_at_end)
            return true;
        if (line->size > max_line_size(lines))
            return refuse_size(lines, error);
        searched = line->size;
        ssize_t count = hop_stream_read(lines->descriptor, &lines->pending);
        if (count < 0)
            return hop_error_set_errno(error, "cannot read it");
        lines->is_at_end = count == 0;
    }
}

/* Files that were joined end to end may each bring a byte-order mark. */
static hop_bytes trim(hop_bytes line) {
    line = hop_text_skip_mark(line);
    while (line.size > 0 && isspace(line.data[line.size - 1]))
        line.size--;
    return line;
}

/* Windows PowerShell writes this when its output is redirected. */
static bool is_utf16(hop_bytes json) {
    return json.size >= 2 && (json.data[0] == 0 || json.data[1] == 0 || json.data[0] >= 0xFE);
}

static bool take_line(hop_json_lines *lines, hop_line_reader reader, hop_bytes json,
                      hop_error *error) {
    hop_arena_reset(&lines->arena);
    if (reader.read(reader.self, json, &lines->arena, error))
        return true;
    hop_error ignored;
    if (is_utf16(json))
        hop_error_set(error, HOP_INVALID,
                      "not UTF-8, as JSON must be, but perhaps UTF-16. Save it as UTF-8");
    else if (hop_json_check(json, &ignored))
        return false;
    else if (memchr(json.data, '\r', json.size) != NULL)
        hop_error_set(error, HOP_INVALID,
                      "%s. End each line with LF or CRLF, and not with CR alone", error->text);
    else
        hop_error_set(error, HOP_INVALID, "%s. Put one JSON object on each line", error->text);
    return false;
}

hop_lines_result hop_json_lines_read(hop_json_lines *lines, hop_line_reader reader,
                                     hop_error *error) {
    for (;;) {
        lines->line_number++;
        hop_bytes line = {0};
        if (!read_line(lines, &line, error))
            break;
        if (line.size == 0)
            return HOP_LINES_END;
        hop_bytes json = trim(line);
        if (json.size > 0 && !take_line(lines, reader, json, error))
            break;
        hop_buffer_consume(&lines->pending, line.size);
        if (json.size > 0)
            return HOP_LINES_PAYLOAD;
    }
    hop_error_prefix(error, "%s, line %" PRIu64, lines->name, lines->line_number);
    return HOP_LINES_FAILED;
}

typedef struct {
    const hop_json_lines *lines;
    hop_bytes *payload;
} conversion;

static bool convert(void *argument, hop_bytes json, hop_arena *arena, hop_error *error) {
    const conversion *self = argument;
    return hop_json_to_payload(self->lines->type, json, arena, self->payload, error) &&
           (self->payload->size <= self->lines->max_message_size ||
            refuse_size(self->lines, error));
}

hop_lines_result hop_json_lines_next(hop_json_lines *lines, hop_bytes *payload, hop_error *error) {
    return hop_json_lines_read(lines, (hop_line_reader){convert, &(conversion){lines, payload}},
                               error);
}

void hop_json_lines_free(hop_json_lines *lines) {
    hop_buffer_free(&lines->pending);
    hop_arena_free(&lines->arena);
}
