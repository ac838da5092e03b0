/* The header is the row, among the first few and under any of the usual separators, that names the
 * most fields. So the type decides, and nothing is guessed from the look of the data. */
#include "bindings/pipeline/csv_header.h"

#include "runtime/base/bounds.h"
#include "runtime/base/hint.h"
#include "runtime/base/text.h"

#include <inttypes.h>

#define MOST_TITLE_ROWS 30
#define LONGEST_HEADING 256

/* A row that may be the header. */
typedef struct {
    char separator;
    hop_csv_place start;
    uint64_t line;
    size_t known_count; /* Of its cells. */
} candidate;

const char *hop_csv_separators(const hop_stage_options *options) {
    if (*options->separator != '\0')
        return options->separator;
    return *options->decimal == ',' ? ";\t|," : ",;\t|";
}

bool hop_csv_find_path(const hop_stage *stage, hop_bytes heading, hop_field_path *path) {
    const char *name = (const char *)heading.data;
    path->count = 0;
    if (heading.size > LONGEST_HEADING)
        return false;
    for (size_t index = 0; index < stage->options->n_columns; index++) {
        const Twohop__Worker__Pipeline__Column *column = stage->options->columns[index];
        if (*column->heading != '\0' && hop_names_agree(column->heading, name))
            return *column->field == '\0' || hop_field_path_find(stage->type, column->field, path);
    }
    return hop_field_path_find(stage->type, name, path);
}

static size_t count_known(const hop_stage *stage, const hop_csv_row *row) {
    size_t count = 0;
    hop_field_path ignored;
    for (size_t index = 0; index < row->cell_count; index++)
        count += hop_csv_find_path(stage, row->cells[index].text, &ignored);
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
        next.line = rows.row.line;
        next.known_count = count_known(stage, &rows.row);
        if (next.known_count > best->known_count)
            *best = next;
    }
    hop_csv_close(&rows);
}

static bool explain_no_header(const hop_stage *stage, hop_bytes text, hop_error *error) {
    hop_csv_rows rows;
    hop_csv_open(&rows, (hop_csv_place){text, 0}, *hop_csv_separators(stage->options));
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
        if (hop_csv_column_fills(other, path))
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
    if (!hop_csv_find_path(stage, cell.text, &column.path) &&
        !stage->options->ignores_unknown_fields) {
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

/* Another separator may be the punctuation of a title, so it has to give a full row. */
static bool is_too_full_for_title(const hop_csv_row *row, char separator,
                                  const hop_csv_header *header) {
    size_t most =
        separator == header->separator ? header->column_count / 2 : header->column_count - 1;
    return row->cell_count > hop_max(most, 1);
}

/* The first rows above the header that are no titles. A line is 0 if there is none. */
typedef struct {
    uint64_t header_line; /* It names a field, and has rows of its own below it. */
    uint64_t record_line;
} misfits;

static void find_misfits(const hop_stage *stage, hop_bytes titles, char separator,
                         const hop_csv_header *header, misfits *found) {
    hop_csv_rows rows;
    hop_csv_open(&rows, (hop_csv_place){titles, 0}, separator);
    uint64_t naming_line = 0;
    hop_error ignored;
    for (size_t count = 0; count <= MOST_TITLE_ROWS && found->header_line == 0; count++) {
        hop_csv_result result = hop_csv_next(&rows, &ignored);
        if (result == HOP_CSV_END)
            break;
        found->header_line = naming_line;
        if (result == HOP_CSV_BROKEN)
            continue;
        if (count_known(stage, &rows.row) > 0)
            naming_line = rows.row.line;
        if (found->record_line == 0 && is_too_full_for_title(&rows.row, separator, header))
            found->record_line = rows.row.line;
    }
    hop_csv_close(&rows);
}

/* What stands above the header is left out, so it must hold no record, under any separator. */
static bool check_titles(const hop_stage *stage, hop_bytes text, const candidate *best,
                         const hop_csv_header *header, hop_error *error) {
    hop_bytes titles = hop_bytes_at(text.data, text.size - best->start.rest.size);
    misfits found = {0};
    for (const char *each = hop_csv_separators(stage->options); *each != '\0'; each++)
        find_misfits(stage, titles, *each, header, &found);
    if (found.header_line > 0) {
        hop_error_set(error, HOP_INVALID,
                      "this row looks like a header, and so does line %" PRIu64 ". Send each file "
                      "as a document of its own, or remove the rows above the header",
                      best->line);
        return hop_error_at_line(error, found.header_line);
    }
    if (found.record_line == 0)
        return true;
    hop_error_set(error, HOP_INVALID,
                  "this row has too many values for a title, but comes before the header on line "
                  "%" PRIu64 ". Move it, or remove it",
                  best->line);
    return hop_error_at_line(error, found.record_line);
}

/* Returns the line of the first row if the separator gives it a cell for each column, or else 0. */
static uint64_t line_that_fits(const hop_csv_header *header, char separator) {
    hop_csv_rows rows;
    hop_csv_open(&rows, header->records, separator);
    hop_error ignored;
    bool fits = hop_csv_next(&rows, &ignored) == HOP_CSV_ROW && rows.row.width >= header->width;
    uint64_t line = fits ? rows.row.line : 0;
    hop_csv_close(&rows);
    return line;
}

static const char *name_of_separator(char separator, hop_arena *arena) {
    return separator == '\t' ? "a tab" : hop_arena_printf(arena, "\"%c\"", separator);
}

/* With no header to go by, only one separator may fit. A single column has none to find. */
static bool choose_separator(const hop_stage *stage, hop_csv_header *header, hop_error *error) {
    const char *separators = hop_csv_separators(stage->options);
    header->separator = *separators;
    bool is_chosen = false;
    for (const char *each = separators; *each != '\0' && header->width > 1; each++) {
        uint64_t line = line_that_fits(header, *each);
        if (line == 0 || (is_chosen && *each == *stage->options->decimal))
            continue;
        if (is_chosen) {
            hop_error_set(error, HOP_INVALID,
                          "either %s or %s could separate the cells. Say which, with the stage's "
                          "option separator",
                          name_of_separator(header->separator, stage->arena),
                          name_of_separator(*each, stage->arena));
            return hop_error_at_line(error, line);
        }
        header->separator = *each;
        is_chosen = true;
    }
    return true;
}

static void take_listed_columns(const hop_stage *stage, hop_bytes text, hop_csv_header *header) {
    *header = (hop_csv_header){.width = stage->options->n_columns, .records = {text, 0}};
    for (size_t index = 0; index < header->width; index++) {
        hop_csv_column column = {.position = index,
                                 .heading = stage->options->columns[index]->field};
        hop_field_path_find(stage->type, column.heading, &column.path);
        HOP_PUSH(stage->arena, header->columns, header->column_count, column);
    }
}

bool hop_csv_find_header(const hop_stage *stage, hop_bytes text, hop_csv_header *header,
                         hop_error *error) {
    if (hop_csv_lacks_header(stage->options)) {
        take_listed_columns(stage, text, header);
        return choose_separator(stage, header, error);
    }
    candidate best = {0};
    for (const char *each = hop_csv_separators(stage->options); *each != '\0'; each++)
        search_with(stage, text, *each, &best);
    if (best.known_count == 0)
        return explain_no_header(stage, text, error);
    return read_header(stage, &best, header, error) &&
           check_titles(stage, text, &best, header, error);
}
