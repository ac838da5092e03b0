#include "bindings/cli/output.h"

#include <sodium.h>
#include <stdlib.h>

#include "runtime/base/bounds.h"
#include "runtime/base/buffer.h"
#include "runtime/base/text.h"

#define MAX_CELL_SIZE 100
#define INDENT_WIDTH 2

void hop_complain(const char *text) {
    hop_arena arena = {0};
    fflush(stdout);
    fprintf(stderr, "twohop: %s\n", hop_text_printable(&arena, text));
    hop_arena_free(&arena);
}

HOP_PRINTF(1, 0) static void print_escaped(const char *format, va_list arguments) {
    hop_arena arena = {0};
    fputs(hop_text_printable(&arena, hop_arena_vprintf(&arena, format, arguments)), stdout);
    hop_arena_free(&arena);
}

void hop_print_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_escaped(format, arguments);
    va_end(arguments);
}

void hop_print_line(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_escaped(format, arguments);
    va_end(arguments);
    putchar('\n');
}

void hop_print_lines(const char *indent, const char *text) {
    hop_arena arena = {0};
    while (*text != '\0') {
        size_t length = strcspn(text, "\n");
        const char *line = hop_arena_text(&arena, hop_bytes_at(text, length));
        printf("%s%s\n", indent, hop_text_printable(&arena, line));
        text += length + (text[length] == '\n');
        hop_arena_reset(&arena);
    }
    hop_arena_free(&arena);
}

void hop_print_field(const char *name, const char *value) {
    hop_arena arena = {0};
    printf("%-12s %s\n", name, hop_text_printable(&arena, value));
    hop_arena_free(&arena);
}

void hop_print_field_if_any(const char *name, const char *value) {
    if (*value != '\0')
        hop_print_field(name, value);
}

const char *hop_or_dash(const char *text) {
    return *text == '\0' ? "-" : text;
}

hop_time_text hop_time_if_any(int64_t wall_ms) {
    return wall_ms == 0 ? (hop_time_text){""} : hop_format_time(wall_ms);
}

char *hop_base64(hop_bytes bytes, hop_arena *arena) {
    size_t size = sodium_base64_encoded_len(bytes.size, sodium_base64_VARIANT_ORIGINAL);
    return sodium_bin2base64(HOP_NEW_ARRAY(arena, char, size), size, bytes.data, bytes.size,
                             sodium_base64_VARIANT_ORIGINAL);
}

void hop_json_add_text(json_t *object, const char *name, const char *text) {
    json_object_set_new(object, name, json_string(text));
}

void hop_json_add_text_if_any(json_t *object, const char *name, const char *text) {
    if (*text != '\0')
        hop_json_add_text(object, name, text);
}

void hop_json_add_count(json_t *object, const char *name, uint64_t count) {
    json_object_set_new(object, name, json_integer((json_int_t)count));
}

json_t *hop_json_with_engine(json_t *object, const char *name) {
    if (name != NULL)
        hop_json_add_text(object, "engine", name);
    return object;
}

void hop_print_json(json_t *object) {
    hop_print_json_with(object, "");
}

void hop_print_json_with(json_t *object, const char *members) {
    hop_write_json_with(stdout, object, members);
}

void hop_write_json_with(FILE *stream, json_t *object, const char *members) {
    hop_arena arena = {0};
    fprintf(stream, "%s\n",
            hop_text_printable_json(&arena, hop_json_text_with(object, members, &arena)));
    hop_arena_free(&arena);
}

char *hop_json_text_with(json_t *object, const char *members, hop_arena *arena) {
    char *inside = json_dumps(object, JSON_COMPACT | JSON_EMBED | JSON_REAL_PRECISION(15));
    if (inside == NULL)
        abort(); /* Out of memory, or a text that was not repaired. */
    char *text = hop_arena_printf(arena, "{%s%s}", inside, members);
    free(inside);
    json_decref(object);
    return text;
}

/* The size of the string, the empty brackets or the single character at `json`. */
static size_t token_size(const char *json) {
    if (hop_text_starts_with(json, "{}") || hop_text_starts_with(json, "[]"))
        return 2;
    if (*json != '"')
        return 1;
    size_t size = 1;
    while (json[size] != '"' && json[size] != '\0')
        size += json[size] == '\\' && json[size + 1] != '\0' ? 2 : 1;
    return size + (json[size] == '"');
}

char *hop_indent_json(const char *json, hop_arena *arena) {
    hop_buffer text = {0};
    int depth = 0;
    for (size_t size; *json != '\0'; json += size) {
        size = token_size(json);
        bool opens = size == 1 && (*json == '{' || *json == '[');
        bool closes = *json == '}' || *json == ']';
        depth += opens - closes;
        if (closes)
            hop_buffer_printf(&text, "\n%*s", depth * INDENT_WIDTH, "");
        hop_buffer_append(&text, hop_bytes_at(json, size));
        if (opens || *json == ',')
            hop_buffer_printf(&text, "\n%*s", depth * INDENT_WIDTH, "");
        else if (*json == ':')
            hop_buffer_printf(&text, " ");
    }
    return hop_buffer_move_text(&text, arena);
}

void hop_table_add(hop_table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *cell =
        hop_text_printable(&table->arena, hop_arena_vprintf(&table->arena, format, arguments));
    va_end(arguments);
    cell = hop_text_shorten(&table->arena, hop_bytes_of_text(cell), MAX_CELL_SIZE);
    size_t *width = &table->widths[table->cell_count % table->column_count];
    *width = hop_max(*width, strlen(cell));
    HOP_PUSH(&table->arena, table->cells, table->cell_count, cell);
}

void hop_table_add_headings(hop_table *table, const char *headings) {
    char *rest = hop_arena_text(&table->arena, hop_bytes_of_text(headings));
    table->column_count = 1;
    for (const char *at = headings; *at != '\0'; at++)
        table->column_count += *at == ',';
    while (rest != NULL)
        hop_table_add(table, "%s", strsep(&rest, ","));
}

void hop_table_begin_row(hop_table *table, const char *headings, const char *name) {
    if (table->column_count == 0)
        hop_table_add_headings(table, hop_arena_printf(&table->arena, "%s%s",
                                                       name == NULL ? "" : "ENGINE,", headings));
    if (name != NULL)
        hop_table_add(table, "%s", name);
}

void hop_table_flush(hop_table *table) {
    for (size_t index = 0; index < table->cell_count; index++) {
        size_t column = index % table->column_count;
        if (column + 1 == table->column_count)
            printf("%s\n", table->cells[index]);
        else
            printf("%-*s  ", (int)table->widths[column], table->cells[index]);
    }
    hop_arena_free(&table->arena);
    table->cells = NULL;
    table->cell_count = 0;
}
