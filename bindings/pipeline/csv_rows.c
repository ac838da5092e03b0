#include "bindings/pipeline/csv_rows.h"

#include "bindings/pipeline/encoding.h"
#include "bindings/pipeline/stages.h"
#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/base/text.h"

#include <inttypes.h>

#define MOST_CELLS 4096
/* libcsv grows its buffer by a fixed step. */
#define GROWTH_SIZE (64 * HOP_KIB)

/* Without the strict modes, one quote that is not closed would swallow the rows after it. */
static void start_parser(struct csv_parser *parser, unsigned char separator) {
    csv_init(parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(parser, separator);
    csv_set_blk_size(parser, GROWTH_SIZE);
    csv_set_realloc_func(parser, hop_reallocate);
}

void hop_csv_open(hop_csv_rows *rows, hop_csv_place start, char separator) {
    *rows = (hop_csv_rows){.place = start};
    start_parser(&rows->parser, (unsigned char)separator);
}

void hop_csv_close(hop_csv_rows *rows) {
    csv_free(&rows->parser);
    hop_arena_free(&rows->arena);
}

static void take_cell(void *text, size_t size, void *argument) {
    hop_csv_rows *rows = argument;
    hop_csv_row *row = &rows->row;
    hop_csv_cell cell = {.position = row->width++};
    if (size == 0 || row->cell_count > MOST_CELLS)
        return;
    cell.text = hop_arena_copy(&rows->arena, hop_bytes_at(text, size));
    HOP_PUSH(&rows->arena, row->cells, row->cell_count, cell);
}

static void end_row(int terminator, void *argument) {
    (void)terminator;
    ((hop_csv_rows *)argument)->is_row_whole = true;
}

static bool explain_quote(const hop_csv_rows *rows, hop_error *error) {
    if (rows->place.line_count > rows->row.line)
        hop_error_set(error, HOP_INVALID,
                      "a quoted cell begins here, and has no proper end up to line %" PRIu64,
                      rows->place.line_count);
    else
        hop_error_set(error, HOP_INVALID,
                      "a quote is out of place. Put the whole cell in quotes, and double those "
                      "within it");
    return hop_error_at_line(error, rows->row.line);
}

/* Fed one line at a time, libcsv ends at most one row. */
static bool feed_line(hop_csv_rows *rows, hop_error *error) {
    hop_bytes line = hop_bytes_at(rows->place.rest.data, hop_line_size(rows->place.rest));
    rows->place.rest = hop_bytes_after(rows->place.rest, line.size);
    rows->place.line_count++;
    rows->row.ends_with_crlf = line.size > 1 && line.data[line.size - 2] == '\r';
    if (!hop_is_text(line)) {
        hop_error_set(error, HOP_INVALID,
                      "the text %s. Save the document as UTF-8, or give the stage an option like "
                      "encoding: windows-1252 or encoding: utf-16",
                      memchr(line.data, 0, line.size) == NULL ? "is not UTF-8" : "holds a NUL");
        return hop_error_at_line(error, rows->place.line_count);
    }
    if (csv_parse(&rows->parser, line.data, line.size, take_cell, end_row, rows) != line.size ||
        (rows->place.rest.size == 0 && csv_fini(&rows->parser, take_cell, end_row, rows) != 0))
        return explain_quote(rows, error);
    /* It calls nobody for a line that has only spaces. */
    rows->is_row_whole |= rows->place.line_count == rows->row.line && hop_trim(line).size == 0;
    return true;
}

static bool read_row(hop_csv_rows *rows, hop_error *error) {
    hop_arena_reset(&rows->arena);
    rows->row = (hop_csv_row){.line = rows->place.line_count + 1};
    rows->is_row_whole = false;
    while (!rows->is_row_whole && rows->place.rest.size > 0)
        if (!feed_line(rows, error))
            return false;
    if (rows->row.cell_count <= MOST_CELLS)
        return true;
    hop_error_set(error, HOP_INVALID, "the row is past the limit of %d values", MOST_CELLS);
    return hop_error_at_line(error, rows->row.line);
}

hop_csv_result hop_csv_next(hop_csv_rows *rows, hop_error *error) {
    while (rows->place.rest.size > 0) {
        if (!read_row(rows, error)) {
            unsigned char separator = csv_get_delim(&rows->parser);
            csv_free(&rows->parser);
            start_parser(&rows->parser, separator);
            return HOP_CSV_BROKEN;
        }
        if (rows->row.cell_count > 0)
            return HOP_CSV_ROW;
    }
    return HOP_CSV_END;
}
