/* The stage `csv` of an export: each row below the header is a message. */
#include "bindings/pipeline/csv_joins.h"
#include "bindings/pipeline/draft.h"
#include "bindings/pipeline/encoding.h"
#include "runtime/base/text.h"

#define TOTAL_ROWS(choice) TWOHOP__WORKER__PIPELINE__STAGE__TOTAL_ROWS__##choice

typedef struct {
    const hop_stage *stage;
    hop_csv_header header;
    hop_notation notation;
    hop_csv_rows rows;
    bool has_records;
} csv_reader;

/* Where the rows end with CRLF, a line break within a cell was saved so too. */
static hop_bytes without_carriage_returns(hop_bytes text, hop_arena *arena) {
    if (memchr(text.data, '\r', text.size) == NULL)
        return text;
    uint8_t *kept = hop_arena_take(arena, text.size);
    size_t size = 0;
    for (size_t index = 0; index < text.size; index++)
        if (text.data[index] != '\r' || text.data[index + 1] != '\n')
            kept[size++] = text.data[index];
    return hop_bytes_at(kept, size);
}

static bool fill_field(csv_reader *self, hop_draft *draft, const hop_field_path *path,
                       hop_bytes text, hop_error *error) {
    const hop_field_type *field = path->fields[path->count - 1];
    if (hop_trim(text).size == 0 && !hop_text_equals(field->kind, "string"))
        return true;
    for (size_t index = 0; draft != NULL && index + 1 < path->count; index++)
        draft = hop_draft_enter(draft, path->fields[index], error);
    if (draft == NULL)
        return false;

    if (field->is_list && text.data[0] == '[')
        return hop_draft_set_items(draft, field, text, error);
    if (self->header.ends_with_crlf)
        text = without_carriage_returns(text, &self->rows.arena);
    return hop_draft_set(draft, field, text, error);
}

/* A separator too many or too few would put each later value in the wrong field. */
static bool check_width(const csv_reader *self, hop_error *error) {
    const hop_csv_header *header = &self->header;
    const hop_csv_row *row = &self->rows.row;
    size_t needed = header->columns[header->column_count - 1].position + 1;
    if (row->width >= needed && row->cells[row->cell_count - 1].position < header->width)
        return true;
    return hop_error_set(
        error, HOP_INVALID, "the row has %zu cell%s, and there %s %zu column%s. %s", row->width,
        hop_plural(row->width), needed == 1 ? "is" : "are", needed, hop_plural(needed),
        row->width < needed ? "Complete it, or remove it"
                            : "Put quotes around a value that holds the separator");
}

static bool fill_fields(csv_reader *self, hop_draft *draft, hop_error *error) {
    const hop_csv_row *row = &self->rows.row;
    const hop_csv_column *column = self->header.columns;
    const hop_csv_column *last = column + self->header.column_count - 1;
    bool has_field = false;
    for (const hop_csv_cell *cell = row->cells; cell < row->cells + row->cell_count; cell++) {
        while (column < last && column->position < cell->position)
            column++;
        bool has_heading = column->position == cell->position;
        if (!has_heading && !self->stage->options->ignores_unknown_fields)
            return hop_error_set(error, HOP_INVALID,
                                 "column %zu has a value, but no heading. Give it one, or give the "
                                 "stage the option unknown_fields: ignore",
                                 cell->position + 1);
        if (!has_heading || column->path.count == 0)
            continue;
        has_field = true;
        if (!fill_field(self, draft, &column->path, cell->text, error))
            return hop_error_prefix(error, "column \"%s\"", column->heading);
    }
    return has_field ||
           hop_error_set(error, HOP_INVALID,
                         "the row has values only in columns that are left out, so its message "
                         "would be empty. Complete it, or remove it");
}

static bool looks_like_total(const csv_reader *self) {
    static const char *const labels[] = {
        "total", "totals", "total:", "subtotal", "grand total", "sum"};
    const char *first = (const char *)self->rows.row.cells[0].text.data;
    for (size_t index = 0; self->has_records && index < HOP_COUNT(labels); index++)
        if (hop_names_agree(first, labels[index]))
            return true;
    return false;
}

/* A spreadsheet's sums would pass for a record, and a record may be called Total. */
static bool read_row(csv_reader *self, hop_message_taker taker, hop_error *error) {
    const hop_stage_options *options = self->stage->options;
    if (hop_csv_repeats_header(self->stage, &self->header, &self->rows.row))
        return true;
    if (hop_csv_is_other_header(self->stage, &self->header, &self->rows.row, self->has_records))
        return hop_error_set(error, HOP_INVALID,
                             "the row looks like another header, so the rows below it may have "
                             "other columns. Send each file as a document of its own, or remove "
                             "the row");
    if (options->total_rows != TOTAL_ROWS(READ) && looks_like_total(self))
        return options->total_rows == TOTAL_ROWS(IGNORE) ||
               hop_error_set(error, HOP_INVALID,
                             "the row looks like a total of those above. Remove it, or give the "
                             "stage the option total_rows: ignore or total_rows: read");

    self->has_records = true;
    hop_draft *draft = hop_draft_new(self->stage->type, self->notation, &self->rows.arena);
    return check_width(self, error) && fill_fields(self, draft, error) &&
           taker.take(taker.self, hop_draft_pack(draft), error);
}

static bool read_records(csv_reader *self, hop_message_taker taker, hop_error *error) {
    hop_csv_result result = HOP_CSV_END;
    while ((result = hop_csv_next(&self->rows, error)) == HOP_CSV_ROW)
        if (!read_row(self, taker, error))
            return hop_error_at_line(error, self->rows.row.line);
    return result == HOP_CSV_END;
}

/* Where a comma is the decimal mark, it does not separate the cells as well. */
static bool read_text(const hop_stage *stage, hop_bytes text, hop_message_taker taker,
                      hop_error *error) {
    csv_reader self = {.stage = stage};
    if (!hop_csv_find_header(stage, hop_text_skip_mark(text), &self.header, error))
        return false;
    self.notation = (hop_notation){.decimal_mark = *stage->options->decimal,
                                   .is_point_usual = self.header.separator == ',',
                                   .date_format = stage->options->date_format};
    hop_csv_open(&self.rows, self.header.records, self.header.separator);
    bool is_read = read_records(&self, taker, error);
    hop_csv_close(&self.rows);
    return is_read;
}

bool hop_read_csv(const hop_stage *stage, hop_bytes document, hop_message_taker taker,
                  hop_error *error) {
    if (!hop_document_check(document, error))
        return false;
    if (*stage->options->encoding == '\0')
        return read_text(stage, document, taker, error);

    hop_buffer text = {0};
    bool is_read = hop_recode(document, stage->options->encoding, "UTF-8", &text, error)
                       ? read_text(stage, hop_buffer_bytes(&text), taker, error)
                       : hop_error_at_line(error, 1 + hop_count_line_ends(hop_buffer_bytes(&text)));
    hop_buffer_free(&text);
    return is_read;
}
