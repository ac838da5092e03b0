#include "bindings/amqp/content.h"

#include "runtime/base/bounds.h"
#include "runtime/base/text.h"

#include <inttypes.h>

#define DELIVERY_COUNT_HEADER "x-delivery-count"
#define LARGEST_BODY (512 * HOP_MIB) /* RabbitMQ allows no more. */
/* All of a message's properties have to fit into one frame, with the origin too. */
#define LARGEST_PROPERTIES (AMQP_DEFAULT_FRAME_SIZE - 4 * HOP_KIB)
#define LATEST_TIMESTAMP_S INT64_C(32503680000)
#define POOL_PAGE_SIZE 4096

/* ---- Reading */

static const char *text_of(amqp_bytes_t bytes, hop_arena *arena) {
    return hop_arena_text(arena, hop_bytes_of_amqp(bytes));
}

/* Returns NULL for what is no plain value, such as a table. */
static const char *text_of_value(const amqp_field_value_t *field, hop_arena *arena) {
    switch (field->kind) {
    case AMQP_FIELD_KIND_UTF8:
    case AMQP_FIELD_KIND_BYTES:
        return hop_is_text(hop_bytes_of_amqp(field->value.bytes))
                   ? text_of(field->value.bytes, arena)
                   : NULL;
    case AMQP_FIELD_KIND_BOOLEAN:
        return field->value.boolean ? "true" : "false";
    case AMQP_FIELD_KIND_I8:
        return hop_arena_printf(arena, "%d", field->value.i8);
    case AMQP_FIELD_KIND_U8:
        return hop_arena_printf(arena, "%u", field->value.u8);
    case AMQP_FIELD_KIND_I16:
        return hop_arena_printf(arena, "%d", field->value.i16);
    case AMQP_FIELD_KIND_U16:
        return hop_arena_printf(arena, "%u", field->value.u16);
    case AMQP_FIELD_KIND_I32:
        return hop_arena_printf(arena, "%" PRId32, field->value.i32);
    case AMQP_FIELD_KIND_U32:
        return hop_arena_printf(arena, "%" PRIu32, field->value.u32);
    case AMQP_FIELD_KIND_I64:
        return hop_arena_printf(arena, "%" PRId64, field->value.i64);
    case AMQP_FIELD_KIND_U64:
    case AMQP_FIELD_KIND_TIMESTAMP:
        return hop_arena_printf(arena, "%" PRIu64, field->value.u64);
    case AMQP_FIELD_KIND_F32:
        return hop_arena_printf(arena, "%.7g", (double)field->value.f32);
    case AMQP_FIELD_KIND_F64:
        return hop_arena_printf(arena, "%.15g", field->value.f64);
    default:
        return NULL;
    }
}

static bool is_named(const amqp_table_entry_t *entry, const char *name) {
    return hop_bytes_compare(hop_bytes_of_amqp(entry->key), hop_bytes_of_text(name)) == 0;
}

static void read_headers(const amqp_table_t *table, hop_envelope *envelope, hop_arena *arena) {
    hop_header_field *headers = NULL;
    for (int index = 0; index < table->num_entries; index++) {
        const amqp_table_entry_t *entry = &table->entries[index];
        if (is_named(entry, DELIVERY_COUNT_HEADER)) {
            if (entry->value.kind == AMQP_FIELD_KIND_I64 && envelope->is_redelivered)
                envelope->earlier_deliveries = hop_min(entry->value.value.u64, UINT32_MAX);
            continue;
        }
        hop_header_field header = {text_of(entry->key, arena), text_of_value(&entry->value, arena)};
        if (header.value != NULL)
            HOP_PUSH(arena, headers, envelope->header_count, header);
    }
    envelope->headers = headers;
}

static const char *text_if(const amqp_basic_properties_t *properties, amqp_flags_t flag,
                           const amqp_bytes_t *bytes, hop_arena *arena) {
    return (properties->_flags & flag) != 0 ? text_of(*bytes, arena) : "";
}

static void read_properties(const amqp_basic_properties_t *properties, hop_envelope *envelope,
                            hop_arena *arena) {
    envelope->type = text_if(properties, AMQP_BASIC_TYPE_FLAG, &properties->type, arena);
    envelope->content_type =
        text_if(properties, AMQP_BASIC_CONTENT_TYPE_FLAG, &properties->content_type, arena);
    envelope->content_encoding =
        text_if(properties, AMQP_BASIC_CONTENT_ENCODING_FLAG, &properties->content_encoding, arena);
    envelope->reply_to =
        text_if(properties, AMQP_BASIC_REPLY_TO_FLAG, &properties->reply_to, arena);
    if (properties->_flags & AMQP_BASIC_MESSAGE_ID_FLAG)
        envelope->id = hop_bytes_of_amqp(properties->message_id);
    if (properties->_flags & AMQP_BASIC_CORRELATION_ID_FLAG)
        envelope->correlation_id = hop_bytes_of_amqp(properties->correlation_id);
    if ((properties->_flags & AMQP_BASIC_TIMESTAMP_FLAG) &&
        properties->timestamp < LATEST_TIMESTAMP_S)
        envelope->sent_at_ms = (int64_t)properties->timestamp * 1000;
    if (properties->_flags & AMQP_BASIC_HEADERS_FLAG)
        read_headers(&properties->headers, envelope, arena);
}

/* What concerns the whole connection may come in between. */
static bool next_part(hop_amqp_connection *connection, uint8_t type, amqp_frame_t *frame,
                      hop_error *error) {
    do {
        if (!hop_amqp_next_frame(connection, HOP_AMQP_TIMEOUT_MS, frame, error))
            return false;
    } while (frame->frame_type != 0 && frame->channel == 0);
    return frame->frame_type == type ||
           hop_amqp_check_status(
               connection, frame->frame_type == 0 ? AMQP_STATUS_TIMEOUT : AMQP_STATUS_BAD_AMQP_DATA,
               error);
}

static bool read_body(hop_amqp_connection *connection, uint64_t size, hop_arena *arena,
                      hop_bytes *body, hop_error *error) {
    if (size > LARGEST_BODY)
        return hop_amqp_check_status(connection, AMQP_STATUS_BAD_AMQP_DATA, error);
    uint8_t *whole = hop_arena_take(arena, size + 1);
    *body = hop_bytes_at(whole, size);
    for (size_t filled = 0; filled < size;) {
        amqp_frame_t frame;
        if (!next_part(connection, AMQP_FRAME_BODY, &frame, error))
            return false;
        hop_bytes part = hop_bytes_of_amqp(frame.payload.body_fragment);
        if (part.size > size - filled)
            return hop_amqp_check_status(connection, AMQP_STATUS_BAD_AMQP_DATA, error);
        hop_bytes_write(whole + filled, part);
        filled += part.size;
    }
    return true;
}

hop_arrival *hop_amqp_read_arrival(const hop_amqp_thread *thread, hop_envelope envelope,
                                   hop_arena *scratch, hop_error *error) {
    amqp_frame_t header;
    hop_arena_reset(scratch);
    if (!next_part(thread->connection, AMQP_FRAME_HEADER, &header, error) ||
        !read_body(thread->connection, header.payload.properties.body_size, scratch, &envelope.body,
                   error))
        return NULL;
    envelope.properties = hop_bytes_of_amqp(header.payload.properties.raw);
    read_properties(header.payload.properties.decoded, &envelope, scratch);
    hop_arrival *arrival =
        hop_arrival_read(thread->site->assembly, thread->site->export, &envelope, scratch);
    hop_amqp_release_frames(thread->connection);
    return arrival;
}

/* ---- Backing out */

/* The broker would route by the first two, and go on counting from the third. */
static bool is_kept(const amqp_table_entry_t *entry, bool has_new_origin) {
    return !is_named(entry, "CC") && !is_named(entry, "BCC") &&
           !is_named(entry, DELIVERY_COUNT_HEADER) &&
           !(has_new_origin && hop_bytes_start_with(hop_bytes_of_amqp(entry->key),
                                                    hop_bytes_of_text(HOP_ORIGIN_HEADER)));
}

static amqp_table_t headers_of(amqp_table_t own, hop_bytes origin, hop_arena *arena) {
    amqp_table_entry_t *entries = NULL;
    size_t count = 0;
    hop_bytes rest = origin;
    for (hop_header_field header; hop_headers_next(&rest, &header);)
        HOP_PUSH(arena, entries, count, hop_amqp_text_entry(header.name, header.value));
    for (int index = 0; index < own.num_entries; index++)
        if (is_kept(&own.entries[index], origin.size > 0))
            HOP_PUSH(arena, entries, count, own.entries[index]);
    return (amqp_table_t){(int)count, entries};
}

/* It must not expire there, and the broker would refuse it for naming another user. */
static amqp_basic_properties_t properties_of(const hop_arrival *arrival, hop_bytes origin,
                                             amqp_pool_t *pool, hop_arena *arena) {
    amqp_basic_properties_t properties = {0};
    void *decoded = NULL;
    if (amqp_decode_properties(AMQP_BASIC_CLASS, pool, hop_amqp_bytes(arrival->properties),
                               &decoded) >= 0)
        properties = *(const amqp_basic_properties_t *)decoded;
    bool keeps_headers = (properties._flags & AMQP_BASIC_HEADERS_FLAG) != 0 &&
                         (origin.size == 0 || arrival->properties.size <= LARGEST_PROPERTIES);
    properties.headers =
        headers_of(keeps_headers ? properties.headers : amqp_empty_table, origin, arena);
    properties._flags |= AMQP_BASIC_HEADERS_FLAG;
    properties._flags &= ~(amqp_flags_t)(AMQP_BASIC_EXPIRATION_FLAG | AMQP_BASIC_USER_ID_FLAG);
    return properties;
}

bool hop_amqp_back_out(hop_amqp_publisher *publisher, const hop_amqp_model *amqp,
                       const hop_arrival *arrival, hop_bytes origin, hop_error *error) {
    amqp_pool_t pool;
    init_amqp_pool(&pool, POOL_PAGE_SIZE);
    hop_arena arena = {0};
    hop_amqp_letter letter = {
        .exchange = "",
        .routing_key = amqp->backout_queue,
        .properties = properties_of(arrival, origin, &pool, &arena),
        .body = arrival->body,
        .key = hop_arena_printf(&arena, "%" PRIu64 "/%" PRIu64, arrival->connection, arrival->tag),
        .timeout_ms = HOP_AMQP_TIMEOUT_MS};
    bool is_confirmed = hop_amqp_publish(publisher, &letter, error);
    hop_arena_free(&arena);
    empty_amqp_pool(&pool);
    return is_confirmed;
}
