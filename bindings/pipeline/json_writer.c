/* The stages `json` and `jsonl` of an import. Both write one line. */
#include "bindings/pipeline/json_writer.h"

#include "runtime/base/text.h"
#include "runtime/schema/json.h"

#include <jansson.h>

bool hop_json_of_message(const hop_stage *stage, hop_bytes message, hop_json_part *whole,
                         hop_error *error) {
    char *json = NULL;
    if (!hop_type_to_json(stage->type, message, stage->arena, &json, error))
        return false;
    *whole = hop_json_whole(stage->type, hop_bytes_of_text(json));
    return true;
}

/* A google.protobuf.Value keeps its quotes, which tell the string "1" from the number. */
char *hop_json_plain_text(hop_json_part value, hop_arena *arena) {
    bool is_any_value = value.type != NULL &&
                        hop_text_equals(hop_type_layout(value.type)->name, "google.protobuf.Value");
    if (value.text.size == 0 || value.text.data[0] != '"' || is_any_value)
        return hop_arena_text(arena, value.text);
    json_t *string = json_loadb((const char *)value.text.data, value.text.size,
                                JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    char *text =
        hop_arena_text(arena, hop_bytes_at(json_string_value(string), json_string_length(string)));
    json_decref(string);
    return text;
}

/* `path` is what is left of the option `record`, or NULL. */
static void write_within(const hop_stage *stage, char *path, hop_bytes json, hop_buffer *output) {
    if (path == NULL) {
        hop_buffer_printf(output, "[%.*s]", (int)json.size, (const char *)json.data);
        return;
    }
    hop_buffer_printf(output, "{%s:", hop_json_quote(stage->arena, strsep(&path, ".")));
    write_within(stage, path, json, output);
    hop_buffer_printf(output, "}");
}

bool hop_write_json(const hop_stage *stage, hop_bytes input, hop_buffer *output, hop_error *error) {
    hop_json_part whole;
    if (!hop_json_of_message(stage, input, &whole, error))
        return false;
    if (*stage->options->record == '\0')
        hop_buffer_append(output, whole.text);
    else
        write_within(stage, hop_arena_printf(stage->arena, "%s", stage->options->record),
                     whole.text, output);
    hop_buffer_printf(output, "\n");
    return true;
}
