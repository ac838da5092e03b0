#include "runtime/host/log_output.h"

#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/base/stream.h"
#include "runtime/base/text.h"
#include "runtime/schema/json.h"

static const char *const level_names[] = {
    [HOP_LEVEL_DEBUG] = "debug",
    [HOP_LEVEL_INFO] = "info",
    [HOP_LEVEL_WARNING] = "warning",
    [HOP_LEVEL_ERROR] = "error",
};

static hop_time_text present_time(void) {
    hop_clock clock = hop_system_clock();
    return hop_format_time(clock.wall_ms(clock.self));
}

/* One write, so that what handlers print cannot land inside a line. */
static void emit(const char *line, hop_arena *arena) {
    bool is_written = hop_stream_write_all(
        STDERR_FILENO, hop_bytes_of_text(hop_arena_printf(arena, "%s\n", line)));
    (void)is_written; /* There is nowhere to say so. */
    hop_arena_free(arena);
}

static void write_text(void *self, const hop_log_line *line) {
    (void)self;
    hop_buffer text = {0};
    hop_buffer_printf(&text, "%s %-7s", present_time().text, level_names[line->level]);
    const char *subjects[] = {line->message_id, line->destination, line->component};
    const char *separator = "";
    for (size_t index = 0; index < HOP_COUNT(subjects); index++) {
        if (subjects[index] == NULL)
            continue;
        hop_buffer_printf(&text, " %s", subjects[index]);
        separator = ":";
    }
    hop_buffer_printf(&text, "%s %s", separator, line->text);
    hop_arena arena = {0};
    emit(hop_text_printable(&arena, hop_buffer_move_text(&text, &arena)), &arena);
}

static void append_member(hop_buffer *text, const char *name, const char *value, hop_arena *arena) {
    if (value != NULL)
        hop_buffer_printf(text, "%s\"%s\":%s", hop_buffer_size(text) == 0 ? "{" : ",", name,
                          hop_json_quote(arena, hop_text_keep(arena, value)));
}

static void write_json(void *self, const hop_log_line *line) {
    (void)self;
    hop_arena arena = {0};
    hop_buffer text = {0};
    append_member(&text, "time", present_time().text, &arena);
    append_member(&text, "level", level_names[line->level], &arena);
    append_member(&text, "event", line->event, &arena);
    append_member(&text, "id", line->message_id, &arena);
    append_member(&text, "destination", line->destination, &arena);
    append_member(&text, "component", line->component, &arena);
    append_member(&text, "text", line->text, &arena);
    hop_buffer_printf(&text, "}");
    emit(hop_text_printable_json(&arena, hop_buffer_move_text(&text, &arena)), &arena);
}

hop_logger hop_text_logger(void) {
    return (hop_logger){.write = write_text};
}

hop_logger hop_json_logger(void) {
    return (hop_logger){.write = write_json};
}
