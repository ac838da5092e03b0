/* Printing, for people and for programs. No control character of a user's text is printed raw. */
#pragma once

#include <jansson.h>

#include "runtime/base/arena.h"
#include "runtime/base/clock.h"

/* One line on standard error. */
void hop_complain(const char *text);

/* As printf, for a line or a part of one that holds names from an engine. It escapes control
 * characters, so the line's end is not for it to print. */
HOP_PRINTF(1, 2) void hop_print_text(const char *format, ...);
/* The same, and then it ends the line. */
HOP_PRINTF(1, 2) void hop_print_line(const char *format, ...);

/* Prints each line of `text` behind `indent`. */
void hop_print_lines(const char *indent, const char *text);

char *hop_base64(hop_bytes bytes, hop_arena *arena);

/* Each adds a member to `object`. `text` is UTF-8. */
void hop_json_add_text(json_t *object, const char *name, const char *text);
void hop_json_add_text_if_any(json_t *object, const char *name, const char *text);
void hop_json_add_count(json_t *object, const char *name, uint64_t count);

/* Adds `engine`, unless `name` is NULL, as it is for a data directory. Returns `object`. */
json_t *hop_json_with_engine(json_t *object, const char *name);

/* Prints `object` on one line, and releases it. */
void hop_print_json(json_t *object);

/* The same, with `members` at its end: JSON text such as `,"payload":{}`. What protobuf wrote goes
 * in this way, because reading and writing it again would change how its numbers are spelt. */
void hop_print_json_with(json_t *object, const char *members);

/* The same, to `stream`. */
void hop_write_json_with(FILE *stream, json_t *object, const char *members);

/* The same as text, to go among the members of another. */
HOP_NEVER_NULL char *hop_json_text_with(json_t *object, const char *members, hop_arena *arena);

/* One line of a record that is shown whole. The second leaves an empty value out. */
void hop_print_field(const char *name, const char *value);
void hop_print_field_if_any(const char *name, const char *value);

/* For a cell that may be empty. */
const char *hop_or_dash(const char *text);
/* Empty for 0. */
hop_time_text hop_time_if_any(int64_t wall_ms);

/* Returns compact JSON laid out over several lines. */
HOP_NEVER_NULL char *hop_indent_json(const char *json, hop_arena *arena);

#define HOP_MAX_COLUMNS 10

/* Rows in aligned columns. Start one zeroed, and add its headings first. */
typedef struct {
    size_t column_count;
    size_t widths[HOP_MAX_COLUMNS];
    const char **cells;
    size_t cell_count;
    hop_arena arena;
} hop_table;

/* Adds the next cell, row by row. A long one is cut. */
HOP_PRINTF(2, 3) void hop_table_add(hop_table *table, const char *format, ...);

/* The headings are separated by commas. */
void hop_table_add_headings(hop_table *table, const char *headings);

/* Begins a row that is of one engine, with the headings if it is the first. Unless `name` is NULL,
 * the table has a column ENGINE before those of `headings`. */
void hop_table_begin_row(hop_table *table, const char *headings, const char *name);

/* Prints the rows so far and frees them. Later rows get columns at least as wide. */
void hop_table_flush(hop_table *table);
