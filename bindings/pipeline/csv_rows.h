/* The rows of a CSV text, one at a time, through libcsv. Blank rows are passed over. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/error.h"

#include <csv.h>

typedef struct {
    size_t position; /* From 0. */
    hop_bytes text;  /* UTF-8, with a NUL after it. */
} hop_csv_cell;

typedef struct {
    uint64_t line;       /* Where it begins. */
    size_t width;        /* How many cells it has, */
    hop_csv_cell *cells; /* and those that are not empty. */
    size_t cell_count;
    bool ends_with_crlf;
} hop_csv_row;

/* A place between two rows. */
typedef struct {
    hop_bytes rest;
    uint64_t line_count; /* Before it. */
} hop_csv_place;

typedef struct {
    hop_csv_place place;
    hop_csv_row row;
    hop_arena arena; /* Is reset for each row. */
    struct csv_parser parser;
    bool is_row_whole;
} hop_csv_rows;

typedef enum { HOP_CSV_ROW, HOP_CSV_END, HOP_CSV_BROKEN } hop_csv_result;

void hop_csv_open(hop_csv_rows *rows, hop_csv_place start, char separator);
/* Sets `rows->row`. After an error, which names the line, it can go on with the next line. */
HOP_MUST_USE hop_csv_result hop_csv_next(hop_csv_rows *rows, hop_error *error);
void hop_csv_close(hop_csv_rows *rows);
