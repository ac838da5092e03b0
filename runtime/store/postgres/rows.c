#include "runtime/store/postgres/rows.h"

#include "runtime/base/bounds.h"
#include "runtime/store/key.h"

#define VALUE_SIZE_PER_ROW (4 * HOP_KIB)
/* The server works on one statement while the next is being gathered. */
#define STATEMENT_SIZE (128 * HOP_KIB)
#define BYTEA_TYPE_ID 17

enum { KEY, VALUE_SIZE, VALUE };

/* The length of a value is known without reading it. */
static const hop_statement read_range = {
    .name = "read_range",
    .text = "select key, length(value), case when sum(length(value)) "
            "over (order by key rows unbounded preceding) <= $4::bigint then value end "
            "from (select key, value from records where key >= $1 and key < $2 "
            "order by key limit $3::bigint) as first_rows order by key"};

static const hop_statement read_one = {
    .name = "read_one", .text = "select key, length(value), value from records where key = $1"};

static const hop_statement writes[] = {
    [HOP_ROWS_DELETE] = {.name = "delete_rows",
                         .text = "delete from records where key = any($1::bytea[])"},
    [HOP_ROWS_UPDATE] = {.name = "update_rows",
                         .text = "update records set value = changed.value "
                                 "from (select unnest($1::bytea[]), unnest($2::bytea[])) "
                                 "as changed (key, value) where records.key = changed.key"},
    [HOP_ROWS_INSERT] = {.name = "insert_rows",
                         .text = "insert into records (key, value) "
                                 "select unnest($1::bytea[]), unnest($2::bytea[])"},
};

void hop_rows_prepare(hop_postgres_connection *connection) {
    hop_postgres_prepare(connection, read_range);
    hop_postgres_prepare(connection, read_one);
    for (size_t index = 0; index < HOP_COUNT(writes); index++)
        hop_postgres_prepare(connection, writes[index]);
}

/* ---- Reading */

/* The rows end with the first whose value has been left out. */
static hop_rows rows_of(PGresult *result, size_t max_count) {
    size_t found_count = (size_t)PQntuples(result);
    hop_rows rows = {.result = result};
    while (rows.count < found_count && !PQgetisnull(result, (int)rows.count++, VALUE))
        continue;
    rows.is_whole = rows.count == found_count && found_count < max_count;
    return rows;
}

/* Only somebody else's statement can have made such a row. */
static bool check_keys(hop_rows *rows, hop_error *error) {
    for (size_t index = 0; index < rows->count; index++) {
        size_t size = hop_rows_at(rows, index).key.size;
        if (size == 0 || size > HOP_MAX_KEY_SIZE) {
            hop_rows_free(rows);
            return hop_error_set(error, HOP_STORE_FAILED,
                                 "the store is damaged: table records has a key of %zu bytes. "
                                 "Delete that row",
                                 size);
        }
    }
    return true;
}

bool hop_rows_read(hop_postgres_connection *connection, hop_key_range range, size_t max_count,
                   hop_rows *rows, hop_error *error) {
    uint8_t from[HOP_MAX_KEY_SIZE + 1];
    *hop_bytes_write(from, range.from) = 0; /* The lowest key above one is it and a zero. */
    uint8_t beyond_all[HOP_MAX_KEY_SIZE + 1];
    memset(beyond_all, UINT8_MAX, sizeof beyond_all);
    hop_bytes until =
        range.until.size > 0 ? range.until : hop_bytes_at(beyond_all, sizeof beyond_all);

    PGresult *result = hop_postgres_ask(
        connection, read_range,
        HOP_ARGUMENTS(hop_bytes_at(from, range.from.size + range.is_exclusive), until,
                      HOP_BIGINT(max_count), HOP_BIGINT(max_count * VALUE_SIZE_PER_ROW)),
        error);
    *rows = rows_of(result, max_count);
    return result != NULL && check_keys(rows, error);
}

bool hop_rows_read_one(hop_postgres_connection *connection, hop_bytes key, hop_rows *rows,
                       hop_error *error) {
    *rows = rows_of(hop_postgres_ask(connection, read_one, HOP_ARGUMENTS(key), error), 1);
    if (rows->result == NULL || rows->count == 1)
        return rows->result != NULL;
    hop_rows_free(rows);
    return hop_error_set(error, HOP_STORE_FAILED,
                         "another program has deleted record %s from the store. Run \"twohop "
                         "verify\"",
                         hop_key_format(key).text);
}

hop_row hop_rows_at(const hop_rows *rows, size_t index) {
    const PGresult *result = rows->result;
    int row = (int)index;
    return (hop_row){.key = hop_postgres_bytes(result, row, KEY),
                     .value_size = hop_postgres_number(result, row, VALUE_SIZE),
                     .value = PQgetisnull(result, row, VALUE)
                                  ? NULL
                                  : hop_postgres_bytes(result, row, VALUE).data};
}

void hop_rows_free(hop_rows *rows) {
    PQclear(rows->result);
    *rows = (hop_rows){0};
}

/* ---- Writing */

/* An array in binary form begins with this, in big-endian. Each element has its size before it. */
typedef struct {
    uint32_t dimension_count;
    uint32_t has_nulls;
    uint32_t element_type;
    uint32_t element_count;
    uint32_t first_index;
} array_header;

static void append_element(hop_buffer *array, hop_bytes element) {
    if (hop_buffer_size(array) == 0)
        hop_buffer_append(array, hop_bytes_at(&(array_header){0}, sizeof(array_header)));
    uint32_t size = htobe32((uint32_t)element.size);
    hop_buffer_append(array, hop_bytes_at(&size, sizeof size));
    hop_buffer_append(array, element);
}

/* An array with no elements is no argument. */
static hop_bytes close_array(hop_buffer *array, uint32_t count) {
    if (hop_buffer_size(array) == 0)
        return (hop_bytes){0};
    array_header header = {.dimension_count = htobe32(1),
                           .element_type = htobe32(BYTEA_TYPE_ID),
                           .element_count = htobe32(count),
                           .first_index = htobe32(1)};
    memcpy(array->data + array->start, &header, sizeof header);
    return hop_buffer_bytes(array);
}

static void send_gathered(hop_row_writer *writer) {
    if (writer->count == 0)
        return;
    hop_postgres_send(writer->connection, writes[writer->action],
                      HOP_ARGUMENTS(close_array(&writer->keys, writer->count),
                                    close_array(&writer->values, writer->count)));
    hop_buffer_clear(&writer->keys);
    hop_buffer_clear(&writer->values);
    writer->count = 0;
}

void hop_row_writer_add(hop_row_writer *writer, hop_entry entry) {
    append_element(&writer->keys, entry.key);
    if (writer->action != HOP_ROWS_DELETE)
        append_element(&writer->values, entry.value);
    writer->count++;
    if (hop_buffer_size(&writer->keys) + hop_buffer_size(&writer->values) >= STATEMENT_SIZE)
        send_gathered(writer);
}

void hop_row_writer_finish(hop_row_writer *writer) {
    send_gathered(writer);
    hop_buffer_free(&writer->keys);
    hop_buffer_free(&writer->values);
}

void hop_rows_delete_all(hop_postgres_connection *connection) {
    hop_postgres_send(connection, (hop_statement){.text = "truncate records"}, HOP_NO_ARGUMENTS);
}
