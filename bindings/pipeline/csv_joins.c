#include "bindings/pipeline/csv_joins.h"

#include "runtime/base/bounds.h"
#include "runtime/base/text.h"

#include <ctype.h>

/* Each is compared with every column, and in every row. */
#define MOST_JUDGED_CELLS 8

/* A cell, taken for a heading. */
typedef struct {
    const char *text;
    bool is_known;
    hop_field_path path;
} heading;

/* Of the cells that are judged. Each count includes the next. */
typedef struct {
    size_t names;    /* They name a field, or a column of the header; */
    size_t shared;   /* a column of the header; */
    size_t in_place; /* the column that they stand in. */
} likeness;

/* Each of the joined files may begin with a byte-order mark. */
static heading as_heading(const hop_stage *stage, const hop_csv_cell *cell) {
    hop_bytes text = hop_text_skip_mark(cell->text);
    heading self = {.text = (const char *)text.data};
    self.is_known = hop_csv_find_path(stage, text, &self.path);
    return self;
}

static bool names_column(const heading *self, const hop_csv_column *column) {
    return hop_csv_column_fills(column, &self->path) ||
           (*column->heading != '\0' && hop_names_agree(self->text, column->heading));
}

bool hop_csv_repeats_header(const hop_stage *stage, const hop_csv_header *header,
                            const hop_csv_row *row) {
    if (row->cell_count != header->column_count || row->cell_count == 1)
        return false;
    for (size_t index = 0; index < row->cell_count; index++) {
        const hop_csv_column *column = &header->columns[index];
        heading name = as_heading(stage, &row->cells[index]);
        if (row->cells[index].position != column->position || !names_column(&name, column))
            return false;
    }
    return true;
}

static void judge_cell(const hop_stage *stage, const hop_csv_header *header,
                       const hop_csv_cell *cell, likeness *found) {
    /* A heading like 2030 says nothing, as a value may be the same. */
    if (isdigit(cell->text.data[0]))
        return;
    heading name = as_heading(stage, cell);
    bool is_shared = false;
    for (size_t index = 0; index < header->column_count; index++) {
        if (!names_column(&name, &header->columns[index]))
            continue;
        is_shared = true;
        found->in_place += header->columns[index].position == cell->position;
    }
    found->shared += is_shared;
    found->names += is_shared || name.is_known;
}

/* A value may be the name of a field, as "email" in a column "channel". So it takes more. */
bool hop_csv_is_other_header(const hop_stage *stage, const hop_csv_header *header,
                             const hop_csv_row *row, bool follows_record) {
    likeness found = {0};
    for (size_t index = 0; index < hop_min(row->cell_count, MOST_JUDGED_CELLS); index++)
        judge_cell(stage, header, &row->cells[index], &found);

    size_t width = hop_min(header->column_count, MOST_JUDGED_CELLS);
    if (follows_record && 2 * found.in_place >= width)
        return true;
    return found.names > 1 && (found.shared > 0 ? 2 * found.names > width : found.names >= width);
}
