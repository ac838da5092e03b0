#include "runtime/base/text.h"

#include "runtime/base/bounds.h"
#include "runtime/base/buffer.h"

#define CUT_NOTE " [cut]"
#define BYTE_ESCAPE_SIZE 4

/* The well-formed sequences of more than one byte, by first and second byte (Unicode, table 3-7).*/
static const struct {
    uint8_t first_low, first_high, second_low, second_high, size;
} sequences[] = {
    {0xC2, 0xDF, 0x80, 0xBF, 2}, {0xE0, 0xE0, 0xA0, 0xBF, 3}, {0xE1, 0xEC, 0x80, 0xBF, 3},
    {0xED, 0xED, 0x80, 0x9F, 3}, {0xEE, 0xEF, 0x80, 0xBF, 3}, {0xF0, 0xF0, 0x90, 0xBF, 4},
    {0xF1, 0xF3, 0x80, 0xBF, 4}, {0xF4, 0xF4, 0x80, 0x8F, 4},
};

static bool is_within(uint8_t byte, uint8_t low, uint8_t high) {
    return byte >= low && byte <= high;
}

/* The size of the character that starts `bytes`, or 0 if none does. */
static size_t character_size(hop_bytes bytes) {
    if (bytes.data[0] < 0x80)
        return bytes.data[0] == 0 ? 0 : 1;
    for (size_t row = 0; row < HOP_COUNT(sequences); row++) {
        if (!is_within(bytes.data[0], sequences[row].first_low, sequences[row].first_high))
            continue;
        size_t size = sequences[row].size;
        bool is_whole = bytes.size >= size && is_within(bytes.data[1], sequences[row].second_low,
                                                        sequences[row].second_high);
        for (size_t index = 2; is_whole && index < size; index++)
            is_whole = is_within(bytes.data[index], 0x80, 0xBF);
        return is_whole ? size : 0;
    }
    return 0;
}

/* Payloads are mostly ASCII, which this passes a word at a time. */
static bool starts_with_ascii_word(hop_bytes bytes) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t word = 0;
    if (bytes.size < sizeof word)
        return false;
    memcpy(&word, bytes.data, sizeof word);
    return ((word | (word - ones)) & (ones << 7)) == 0;
}

bool hop_is_text(hop_bytes bytes) {
    while (bytes.size > 0) {
        size_t size = starts_with_ascii_word(bytes) ? sizeof(uint64_t) : character_size(bytes);
        if (size == 0)
            return false;
        bytes = hop_bytes_after(bytes, size);
    }
    return true;
}

/* Appends as much of `bytes` as fits in `max_size`, and returns whether that was all. */
static bool append_repaired(hop_buffer *text, hop_bytes bytes, size_t max_size) {
    while (bytes.size > 0) {
        size_t size = character_size(bytes);
        if (hop_buffer_size(text) + (size == 0 ? BYTE_ESCAPE_SIZE : size) > max_size)
            return false;
        if (size == 0)
            hop_buffer_printf(text, "\\x%02x", bytes.data[0]);
        else
            hop_buffer_append(text, hop_bytes_at(bytes.data, size));
        bytes = hop_bytes_after(bytes, size == 0 ? 1 : size);
    }
    return true;
}

char *hop_text_repair(hop_arena *arena, hop_bytes bytes) {
    hop_buffer text = {0};
    if (!append_repaired(&text, bytes, HOP_MAX_ERROR_SIZE)) {
        hop_buffer_clear(&text);
        append_repaired(&text, bytes, HOP_MAX_ERROR_SIZE - strlen(CUT_NOTE));
        hop_buffer_append(&text, hop_bytes_of_text(CUT_NOTE));
    }
    return hop_buffer_move_text(&text, arena);
}

char *hop_text_keep(hop_arena *arena, const char *text) {
    return hop_text_repair(arena, hop_bytes_of_text(text));
}

/* The code of `character` if it is DEL or a C1 control, else 0. */
static uint8_t upper_control_code(hop_bytes character) {
    bool is_delete = character.size == 1 && character.data[0] == 0x7F;
    bool is_c1 = character.size == 2 && character.data[0] == 0xC2 && character.data[1] < 0xA0;
    return is_delete || is_c1 ? character.data[character.size - 1] : 0;
}

static void append_for_json(hop_buffer *text, hop_bytes character) {
    uint8_t code = upper_control_code(character);
    if (code != 0)
        hop_buffer_printf(text, "\\u%04x", code);
    else
        hop_buffer_append(text, character);
}

static void append_for_line(hop_buffer *text, hop_bytes character) {
    if (character.data[0] == '\n')
        hop_buffer_printf(text, "\\n");
    else if (character.data[0] < ' ')
        hop_buffer_printf(text, "\\x%02x", character.data[0]);
    else
        append_for_json(text, character);
}

static char *rewrite(hop_arena *arena, const char *original,
                     void (*append)(hop_buffer *text, hop_bytes character)) {
    hop_buffer text = {0};
    for (hop_bytes rest = hop_bytes_of_text(original); rest.size > 0;) {
        size_t size = character_size(rest);
        if (size == 0)
            hop_buffer_printf(&text, "\\x%02x", rest.data[0]);
        else
            append(&text, hop_bytes_at(rest.data, size));
        rest = hop_bytes_after(rest, size == 0 ? 1 : size);
    }
    return hop_buffer_move_text(&text, arena);
}

char *hop_text_printable(hop_arena *arena, const char *text) {
    return rewrite(arena, text, append_for_line);
}

char *hop_text_printable_json(hop_arena *arena, const char *json) {
    return rewrite(arena, json, append_for_json);
}

hop_bytes hop_text_skip_mark(hop_bytes bytes) {
    hop_bytes mark = hop_bytes_of_text("\xEF\xBB\xBF");
    return hop_bytes_start_with(bytes, mark) ? hop_bytes_after(bytes, mark.size) : bytes;
}

char *hop_text_shorten(hop_arena *arena, hop_bytes text, size_t size) {
    if (text.size <= size)
        return hop_arena_text(arena, text);
    size_t end = size - strlen("...");
    while (end > 0 && (text.data[end] & 0xC0) == 0x80) /* Not inside a character. */
        end--;
    return hop_arena_printf(arena, "%.*s...", (int)end, (const char *)text.data);
}
