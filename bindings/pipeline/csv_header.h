/* The header of a CSV document: where it is, what separates the cells, and which field each column
 * fills. */
#pragma once

#include "bindings/pipeline/csv_rows.h"
#include "bindings/pipeline/stages.h"
#include "runtime/schema/field_names.h"

typedef struct {
    size_t position;
    const char *heading;
    hop_field_path path; /* Empty if the column is ignored. */
} hop_csv_column;

typedef struct {
    char separator;
    hop_csv_column *columns; /* Those that have a heading, from left to right. There is one. */
    size_t column_count;
    size_t width;
    bool ends_with_crlf;
    hop_csv_place records; /* Where they begin. */
} hop_csv_header;

static inline bool hop_csv_column_fills(const hop_csv_column *column, const hop_field_path *path) {
    return path->count > 0 && column->path.count == path->count &&
           memcmp(column->path.fields, path->fields, path->count * sizeof *path->fields) == 0;
}

/* The header is in the stage's arena. */
HOP_MUST_USE bool hop_csv_find_header(const hop_stage *stage, hop_bytes text,
                                      hop_csv_header *header, hop_error *error);

/* Whether the option `columns` lists the fields of a document that has no header. */
static inline bool hop_csv_lacks_header(const hop_stage_options *options) {
    return options->n_columns > 0 && *options->columns[0]->heading == '\0';
}

/* The characters that may separate the cells. A decimal comma comes last. */
const char *hop_csv_separators(const hop_stage_options *options);

/* Returns whether the heading is known. One that `columns` maps to "" has an empty path. */
bool hop_csv_find_path(const hop_stage *stage, hop_bytes heading, hop_field_path *path);
