#include "bindings/pipeline/encoding.h"

#include "runtime/base/text.h"

#include <errno.h>
#include <iconv.h>

#define LONGEST_CHARACTER 16

bool hop_is_gzip(hop_bytes document) {
    return hop_bytes_start_with(document, hop_bytes_of_text("\x1F\x8B"));
}

bool hop_document_check(hop_bytes document, hop_error *error) {
    if (hop_is_gzip(document))
        return hop_error_set(error, HOP_INVALID,
                             "the document is compressed. Put the stage gunzip before this one");
    if (hop_bytes_start_with(document, hop_bytes_of_text("PK\x03\x04")))
        return hop_error_set(error, HOP_INVALID,
                             "the document is a zip archive or a workbook. Save it as plain text");
    return hop_trim(hop_text_skip_mark(document)).size > 0 ||
           hop_error_set(error, HOP_INVALID, "line 1: the document is empty");
}

bool hop_recode(hop_bytes text, const char *from, const char *to, hop_buffer *output,
                hop_error *error) {
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return hop_error_set_errno(error, "cannot convert %s to %s", from, to);
    char *rest = (char *)text.data;
    bool is_stuck = false;
    while (text.size > 0 && !is_stuck) {
        size_t whole_room = text.size + LONGEST_CHARACTER;
        size_t room = whole_room;
        char *end = (char *)hop_buffer_reserve(output, room);
        is_stuck = iconv(converter, &rest, &text.size, &end, &room) == SIZE_MAX && errno != E2BIG;
        hop_buffer_extend(output, whole_room - room);
    }
    iconv_close(converter);
    return !is_stuck || hop_error_set(error, HOP_INVALID,
                                      "a character does not convert from %s to %s", from, to);
}

static bool is_line_end(uint8_t byte) {
    return byte == '\n' || byte == '\r';
}

size_t hop_line_size(hop_bytes text) {
    size_t size = 0;
    while (size < text.size && !is_line_end(text.data[size]))
        size++;
    if (hop_bytes_start_with(hop_bytes_after(text, size), hop_bytes_of_text("\r\n")))
        return size + 2;
    return size + (size < text.size);
}

uint64_t hop_count_line_ends(hop_bytes text) {
    uint64_t count = 0;
    while (text.size > 0) {
        size_t size = hop_line_size(text);
        count += is_line_end(text.data[size - 1]);
        text = hop_bytes_after(text, size);
    }
    return count;
}

static bool is_space(uint8_t byte) {
    return byte == ' ' || byte == '\t' || is_line_end(byte);
}

hop_bytes hop_trim(hop_bytes text) {
    while (text.size > 0 && is_space(text.data[0]))
        text = hop_bytes_after(text, 1);
    while (text.size > 0 && is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}
