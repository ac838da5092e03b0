/* The stage `csv` of an import: a header, and the message as one row. */
#include "bindings/pipeline/csv_header.h"
#include "bindings/pipeline/encoding.h"
#include "bindings/pipeline/json_writer.h"
#include "bindings/pipeline/notation.h"
#include "runtime/base/text.h"

/* A type may hold itself, so below this depth a message is one cell of JSON. */
#define LONGEST_COLUMN_PATH 4

typedef struct {
    const hop_stage *stage;
    char separator;
    hop_buffer header;
    hop_buffer row;
    size_t column_count;
    bool has_value;
} csv_writer;

/* A reader that is given no separator must not find a second one. */
static void write_cell(const csv_writer *self, hop_buffer *line, const char *text) {
    if (self->column_count > 0)
        hop_buffer_printf(line, "%c", self->separator);
    hop_bytes bytes = hop_bytes_of_text(text);
    if (strpbrk(text, hop_csv_separators(self->stage->options)) == NULL &&
        strpbrk(text, "\"\r\n") == NULL && hop_trim(bytes).size == bytes.size) {
        hop_buffer_append(line, bytes);
        return;
    }
    size_t size = csv_write(NULL, 0, bytes.data, bytes.size);
    hop_buffer_extend(line,
                      csv_write(hop_buffer_reserve(line, size), size, bytes.data, bytes.size));
}

/* A fourth decimal keeps 1.234 from being read as thousands, where a comma could be the mark. */
static const char *spell_number(const csv_writer *self, char *number) {
    char mark = *self->stage->options->decimal;
    char *point = strchr(number, '.');
    if (point != NULL && mark != '\0')
        *point = mark;
    if (hop_number_is_ambiguous(number) && (mark == ',' || self->separator != ','))
        return hop_arena_printf(self->stage->arena, "%s0", number);
    return number;
}

static const char *text_of(const csv_writer *self, hop_json_part value) {
    char *text = hop_json_plain_text(value, self->stage->arena);
    if (value.is_collection)
        return value.text.size > strlen("[]") ? text : "";
    bool is_number = value.text.size > 0 && strchr("-0123456789", value.text.data[0]) != NULL;
    bool is_any_value =
        value.type != NULL && hop_text_equals(hop_type_short_name(value.type), "Value");
    return is_number && !is_any_value ? spell_number(self, text) : text;
}

static void write_column(csv_writer *self, const char *heading, hop_json_part value) {
    const char *text = text_of(self, value);
    write_cell(self, &self->header, heading);
    write_cell(self, &self->row, text);
    self->column_count++;
    self->has_value |= *text != '\0';
}

/* Its text is empty if the field is not set. */
static hop_json_part member_of(hop_json_parts members, const hop_field_type *field) {
    for (size_t index = 0; index < members.count; index++)
        if (members.items[index].field == field->name)
            return members.items[index];
    return (hop_json_part){0};
}

/* The columns follow from the type, so that they are the same for every message. */
static void write_fields(csv_writer *self, const hop_type *type, hop_json_part message,
                         const char *prefix, size_t depth) {
    hop_arena *arena = self->stage->arena;
    hop_json_parts members = hop_json_split(message, arena);
    size_t count = 0;
    const hop_field_type *fields = hop_type_fields(type, &count);
    for (const hop_field_type *field = fields; field < fields + count; field++) {
        const char *heading = hop_arena_printf(arena, "%s%s", prefix, field->name);
        if (hop_field_is_repeated(field) || hop_field_record(field) == NULL ||
            depth == LONGEST_COLUMN_PATH)
            write_column(self, heading, member_of(members, field));
        else
            write_fields(self, field->type, member_of(members, field),
                         hop_arena_printf(arena, "%s.", heading), depth + 1);
    }
}

static void write_listed_columns(csv_writer *self, hop_json_part message) {
    const hop_stage *stage = self->stage;
    for (size_t index = 0; index < stage->options->n_columns; index++) {
        const Twohop__Worker__Pipeline__Column *column = stage->options->columns[index];
        hop_field_path path;
        hop_json_part value = {0};
        if (hop_field_path_find(stage->type, column->field, &path))
            value = message;
        for (size_t step = 0; step < path.count; step++)
            value = member_of(hop_json_split(value, stage->arena), path.fields[step]);
        write_column(self, column->heading, value);
    }
}

static bool write_document(csv_writer *self, hop_buffer *output, hop_error *error) {
    const hop_stage_options *options = self->stage->options;
    if (!self->has_value)
        return hop_error_set(error, HOP_INVALID,
                             "each column of the message is empty, and no reader takes a blank "
                             "row for a record");
    const char *row = hop_buffer_text(&self->row);
    hop_bytes text = hop_bytes_of_text(hop_csv_lacks_header(options)
                                           ? hop_arena_printf(self->stage->arena, "%s\n", row)
                                           : hop_arena_printf(self->stage->arena, "%s\n%s\n",
                                                              hop_buffer_text(&self->header), row));
    if (*options->encoding != '\0')
        return hop_recode(text, "UTF-8", options->encoding, output, error);
    hop_buffer_append(output, text);
    return true;
}

bool hop_write_csv(const hop_stage *stage, hop_bytes input, hop_buffer *output, hop_error *error) {
    hop_json_part message;
    if (!hop_json_of_message(stage, input, &message, error))
        return false;
    const char *separator = stage->options->separator;
    csv_writer self = {.stage = stage, .separator = *(*separator == '\0' ? "," : separator)};
    if (stage->options->n_columns > 0)
        write_listed_columns(&self, message);
    else
        write_fields(&self, stage->type, message, "", 1);

    bool is_written = write_document(&self, output, error);
    hop_buffer_free(&self.header);
    hop_buffer_free(&self.row);
    return is_written;
}
