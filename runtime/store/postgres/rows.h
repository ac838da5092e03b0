/* The statements on the table `records`: reading a range of rows, and writing many at once. */
#pragma once

#include "runtime/base/buffer.h"
#include "runtime/store/postgres/connection.h"
#include "runtime/store/store.h"

/* Adds to the pipeline what the rest needs after each opening. */
void hop_rows_prepare(hop_postgres_connection *connection);

/* Rows that follow each other in the table. A zeroed one is empty. */
typedef struct {
    PGresult *result;
    size_t count;
    bool is_whole; /* The range has no more. If it has, there is at least one row here. */
} hop_rows;

typedef struct {
    hop_bytes key;
    size_t value_size;
    const uint8_t *value; /* NULL if it has been left out, which only the last one can be. */
} hop_row;

/* Keys from `from`, or if `is_exclusive` from just above it, to below `until`. An empty `until` is
 * the end of the table. */
typedef struct {
    hop_bytes from;
    bool is_exclusive;
    hop_bytes until;
} hop_key_range;

/* Reads the first rows of `range`: at most `max_count`, with a few KiB of values for each. */
HOP_MUST_USE bool hop_rows_read(hop_postgres_connection *connection, hop_key_range range,
                                size_t max_count, hop_rows *rows, hop_error *error);

/* Reads the one row with `key`, whatever its size. Its absence is an error. */
HOP_MUST_USE bool hop_rows_read_one(hop_postgres_connection *connection, hop_bytes key,
                                    hop_rows *rows, hop_error *error);

/* It lasts until the rows are freed, which leaves them empty. */
hop_row hop_rows_at(const hop_rows *rows, size_t index);
void hop_rows_free(hop_rows *rows);

typedef enum { HOP_ROWS_DELETE, HOP_ROWS_UPDATE, HOP_ROWS_INSERT } hop_rows_action;

/* Gathers rows into statements of a bounded size, and adds those to the pipeline. Start one with
 * the first two set. */
typedef struct {
    hop_postgres_connection *connection;
    hop_rows_action action;
    uint32_t count;
    hop_buffer keys;
    hop_buffer values;
} hop_row_writer;

/* A deletion ignores the value. */
void hop_row_writer_add(hop_row_writer *writer, hop_entry entry);

/* Sends the rest, and frees the writer. */
void hop_row_writer_finish(hop_row_writer *writer);

/* Adds a statement that deletes every row. */
void hop_rows_delete_all(hop_postgres_connection *connection);
