/* The header is the row, among the first few and under any of the usual separators, that names the
 * most fields. So the type decides, and nothing is guessed from the look of the data. */
#include "bindings/pipeline/csv_header.h"

#include "runtime/base/hint.h"
#include "runtime/base/text.h"

#include <inttypes.h>

#define USUAL_SEPARATORS ",;\t|"
#define MOST_TITLE_ROWS 30
#define LONGEST_HEADING 256

/* A row that may be the header. */
typedef struct {
    char separator;
    hop_csv_place start;
    size_t known_count; /* Of its cells. */
    /* The fullest row above it. */
    size_t title_cell_count;
    uint64_t title_line;
} candidate;

static const char *separators_of(const hop_stage *stage) {
    return *stage->options->separator != '\0' ? stage->options->separator : USUAL_SEPARATORS;
}

/* Returns whether the heading is known. One that `columns` maps to "" has an empty path. */
static bool find_path(const hop_stage *stage, hop_bytes cell, hop_field_path *path) {
    const char *heading = (const char *)cell.data;
    path->count = 0;
    if (cell.size > LONGEST_HEADING)
        return false;
    for (size_t index = 0; index < stage->options->n_columns; index++) {
        const Twohop__Worker__Pipeline__Column *column = stage->options->columns[index];
        if (hop_names_agree(column->heading, heading))
            return *column->field == '\0' || hop_field_path_find(stage->type, column->field, path);
    }
    return hop_field_path_find(stage->type, heading, path);
}

static size_t count_known(const hop_stage *stage, const hop_csv_row *row) {
    size_t count = 0;
    hop_field_path ignored;
    for (size_t index = 0; index < row->cell_count; index++)
        count += find_path(stage, row->cells[index].text, &ignored);
    return count;
}

static void search_with(const hop_stage *stage, hop_bytes text, char separator, candidate *best) {
    candidate next = {.separator = separator, .start = {text, 0}};
    hop_csv_rows rows;
    hop_csv_open(&rows, next.start, separator);
    for (size_t count = 0; count <= MOST_TITLE_ROWS; count++) {
        next.start = rows.place;
        hop_error ignored;
        if (hop_csv_next(&rows, &ignored) != HOP_CSV_ROW)
            continue;
        next.known_count = count_known(stage, &rows.row);
        if (next.known_count > best->known_count)
            *best = next;
        if (rows.row.cell_count > next.title_cell_count) {
            next.title_cell_count = rows.row.cell_count;
            next.title_line = rows.row.line;
        }
    }
    hop_csv_close(&rows);
}

static bool explain_no_header(const hop_stage *stage, hop_bytes text, hop_error *error) {
    hop_csv_rows rows;
    hop_csv_open(&rows, (hop_csv_place){text, 0}, *separators_of(stage));
    bool has_other_fault = hop_csv_next(&rows, error) == HOP_CSV_BROKEN;
    hop_csv_close(&rows);
    if (has_other_fault)
        return false;

    size_t count = 0;
    const hop_field_type *fields = hop_type_fields(stage->type, &count);
    hop_hint hint = {.wanted = ""};
    for (size_t index = 0; index < count; index++)
        hop_hint_offer(&hint, fields[index].name);
    return hop_error_set(error, HOP_INVALID,
                         "line 1: there is no header, as no row names a field of %s (%s). Add "
                         "one, or give the stage the option columns or separator",
                         hop_type_layout(stage->type)->name, hop_hint_names(&hint));
}

static bool check_is_new(const hop_csv_header *header, const hop_csv_column *column,
                         hop_error *error) {
    const hop_field_path *path = &column->path;
    if (path->count == 0 || hop_field_is_repeated(path->fields[path->count - 1]))
        return true;
    for (size_t index = 0; index < header->column_count; index++) {
        const hop_csv_column *other = &header->columns[index];
        if (other->path.count == path->count &&
            memcmp(other->path.fields, path->fields, path->count * sizeof *path->fields) == 0)
            return hop_error_set(error, HOP_INVALID,
                                 "the columns \"%s\" and \"%s\" are for the same field. Remove one",
                                 other->heading, column->heading);
    }
    return true;
}

static bool add_column(const hop_stage *stage, hop_csv_header *header, hop_csv_cell cell,
                       hop_error *error) {
    hop_csv_column column = {.position = cell.position,
                             .heading = hop_arena_text(stage->arena, cell.text)};
    if (!find_path(stage, cell.text, &column.path) && !stage->options->ignores_unknown_fields) {
        hop_field_explain_unknown(stage->type, column.heading, error);
        return hop_error_set(error, HOP_INVALID,
                             "%s Or give the stage the option columns, or unknown_fields: ignore",
                             error->text);
    }
    if (!check_is_new(header, &column, error))
        return false;
    HOP_PUSH(stage->arena, header->columns, header->column_count, column);
    return true;
}

static bool read_header(const hop_stage *stage, const candidate *found, hop_csv_header *header,
                        hop_error *error) {
    hop_csv_rows rows;
    hop_csv_open(&rows, found->start, found->separator);
    bool is_read = hop_csv_next(&rows, error) == HOP_CSV_ROW;
    *header = (hop_csv_header){.separator = found->separator,
                               .width = rows.row.width,
                               .ends_with_crlf = rows.row.ends_with_crlf,
                               .records = rows.place};
    for (size_t index = 0; is_read && index < rows.row.cell_count; index++)
        is_read = add_column(stage, header, rows.row.cells[index], error) ||
                  hop_error_at_line(error, rows.row.line);
    hop_csv_close(&rows);
    return is_read;
}

/* What stands above the header is left out, so it must not be a record. */
static bool check_titles(const candidate *found, const hop_csv_header *header, hop_error *error) {
    if (found->title_cell_count <= 1 || 2 * found->title_cell_count <= header->column_count)
        return true;
    hop_error_set(error, HOP_INVALID,
                  "this row has too many values for a title, but comes before the header on line "
                  "%" PRIu64 ". Move it, or remove it",
                  header->records.line_count);
    return hop_error_at_line(error, found->title_line);
}

static bool first_row_is_as_wide(const hop_csv_header *header, char separator) {
    hop_csv_rows rows;
    hop_csv_open(&rows, header->records, separator);
    hop_error ignored;
    bool is_as_wide =
        hop_csv_next(&rows, &ignored) == HOP_CSV_ROW && rows.row.width >= header->width;
    hop_csv_close(&rows);
    return is_as_wide;
}

static void take_listed_columns(const hop_stage *stage, hop_bytes text, hop_csv_header *header) {
    *header = (hop_csv_header){.width = stage->options->n_columns, .records = {text, 0}};
    for (size_t index = 0; index < header->width; index++) {
        hop_csv_column column = {.position = index,
                                 .heading = stage->options->columns[index]->field};
        hop_field_path_find(stage->type, column.heading, &column.path);
        HOP_PUSH(stage->arena, header->columns, header->column_count, column);
    }
    const char *separator = separators_of(stage);
    while (*separator != '\0' && !first_row_is_as_wide(header, *separator))
        separator++;
    header->separator = *(*separator != '\0' ? separator : separators_of(stage));
}

bool hop_csv_find_header(const hop_stage *stage, hop_bytes text, hop_csv_header *header,
                         hop_error *error) {
    if (hop_csv_lacks_header(stage->options)) {
        take_listed_columns(stage, text, header);
        return true;
    }
    candidate best = {0};
    for (const char *separator = separators_of(stage); *separator != '\0'; separator++)
        search_with(stage, text, *separator, &best);
    if (best.known_count == 0)
        return explain_no_header(stage, text, error);
    return read_header(stage, &best, header, error) && check_titles(&best, header, error);
}
