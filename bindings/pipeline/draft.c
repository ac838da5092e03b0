#include "bindings/pipeline/draft.h"

#include "bindings/pipeline/encoding.h"
#include "bindings/pipeline/values.h"
#include "runtime/base/text.h"
#include "runtime/schema/json.h"

#include <endian.h>

#define WIRE(name) PROTOBUF_C_WIRE_TYPE_##name
#define LONGEST_QUOTE 60

/* One value of a field. */
typedef struct item item;
struct item {
    item *next;
    hop_wire_value value;
    hop_draft *message; /* If it has one, that is its value. */
    bool is_packed;     /* Its bytes are whole fields already. */
};

typedef struct {
    item *first;
    item *last;
} slot;

struct hop_draft {
    const hop_type *type;
    const hop_field_type *fields;
    slot *slots; /* One for each field. */
    size_t field_count;
    hop_notation notation;
    hop_arena *arena;
    bool is_sensitive;
    size_t packed_size;
};

hop_draft *hop_draft_new(const hop_type *type, hop_notation notation, hop_arena *arena) {
    hop_draft *draft = HOP_NEW(arena, hop_draft);
    *draft = (hop_draft){.type = type, .notation = notation, .arena = arena};
    draft->fields = hop_type_fields(type, &draft->field_count);
    draft->slots = HOP_NEW_ARRAY(arena, slot, draft->field_count);
    return draft;
}

const hop_type *hop_draft_type(const hop_draft *draft) {
    return draft->type;
}

/* ---- Filling it in */

static slot *slot_of(const hop_draft *draft, const hop_field_type *field) {
    return &draft->slots[field - draft->fields];
}

static item *append_item(hop_draft *draft, const hop_field_type *field) {
    slot *items = slot_of(draft, field);
    item *added = HOP_NEW(draft->arena, item);
    added->value.wire_type = WIRE(LENGTH_PREFIXED);
    *(items->last == NULL ? &items->first : &items->last->next) = added;
    items->last = added;
    return added;
}

/* Protobuf would let the later of two values win, and say nothing. */
static bool check_is_free(const hop_draft *draft, const hop_field_type *field, hop_error *error) {
    if (slot_of(draft, field)->first != NULL && !hop_field_is_repeated(field))
        return hop_error_set(error, HOP_INVALID, "field \"%s\" is given twice", field->name);
    for (size_t index = 0; *field->oneof != '\0' && index < draft->field_count; index++)
        if (draft->slots[index].first != NULL &&
            hop_text_equals(draft->fields[index].oneof, field->oneof))
            return hop_error_set(error, HOP_INVALID,
                                 "only one of the fields \"%s\" and \"%s\" can be given",
                                 draft->fields[index].name, field->name);
    return true;
}

static hop_draft *add_message(hop_draft *draft, const hop_field_type *field, const hop_type *type) {
    hop_draft *message = hop_draft_new(type, draft->notation, draft->arena);
    message->is_sensitive = draft->is_sensitive || field->is_sensitive;
    append_item(draft, field)->message = message;
    return message;
}

hop_draft *hop_draft_enter(hop_draft *draft, const hop_field_type *field, hop_error *error) {
    const item *earlier = slot_of(draft, field)->first;
    if (earlier != NULL && earlier->message != NULL && !hop_field_is_repeated(field))
        return earlier->message;
    return check_is_free(draft, field, error) ? add_message(draft, field, hop_field_record(field))
                                              : NULL;
}

static bool hides_value(const hop_draft *draft, const hop_field_type *field) {
    return draft->is_sensitive || field->is_sensitive ||
           (field->type != NULL && hop_type_is_sensitive(field->type));
}

static bool begin_with_value(const hop_draft *draft, const hop_field_type *field, hop_bytes text,
                             hop_error *error) {
    if (hides_value(draft, field))
        return hop_error_set(error, HOP_INVALID, "the value %s", error->text);
    return hop_error_set(error, HOP_INVALID, "\"%s\" %s",
                         hop_text_shorten(draft->arena, text, LONGEST_QUOTE), error->text);
}

static bool set_plain(hop_draft *draft, const hop_field_type *field, hop_bytes text,
                      hop_error *error) {
    if (!hop_text_equals(field->kind, "string"))
        text = hop_trim(text);
    return hop_value_read(field, hop_arena_text(draft->arena, text), draft->notation, draft->arena,
                          &append_item(draft, field)->value, error) ||
           begin_with_value(draft, field, text, error);
}

static bool set_timestamp(hop_draft *draft, const hop_field_type *field, hop_bytes text,
                          hop_error *error) {
    hop_moment moment = {0};
    if (!hop_read_moment(hop_arena_text(draft->arena, hop_trim(text)), draft->notation, &moment,
                         error))
        return begin_with_value(draft, field, text, error);
    hop_draft *timestamp = add_message(draft, field, field->type);
    append_item(timestamp, &timestamp->fields[0])->value =
        (hop_wire_value){.wire_type = WIRE(VARINT), .bits = (uint64_t)moment.seconds};
    append_item(timestamp, &timestamp->fields[1])->value =
        (hop_wire_value){.wire_type = WIRE(VARINT), .bits = moment.nanoseconds};
    return true;
}

static bool explain_json(const hop_draft *draft, const hop_field_type *field, hop_error *error) {
    if (hides_value(draft, field))
        hop_error_set(error, HOP_INVALID, "the value is not the JSON of field \"%s\"", field->name);
    return false;
}

/* A Duration is 1.5s, which needs no quotes. */
static bool set_from_json(hop_draft *draft, const hop_field_type *field, hop_bytes text,
                          hop_error *error) {
    const char *json = hop_arena_text(draft->arena, hop_trim(text));
    if (*json != '{' && *json != '[' && !hop_json_check(text, error))
        json = hop_json_quote(draft->arena, json);
    return hop_json_to_payload(field->type, hop_bytes_of_text(json), draft->arena,
                               &append_item(draft, field)->value.bytes, error) ||
           explain_json(draft, field, error);
}

/* Such as google.protobuf.Int32Value. */
static bool is_wrapper(const hop_type *type) {
    size_t count = 0;
    const hop_field_type *fields = hop_type_fields(type, &count);
    return hop_type_is_well_known(type) && count == 1 && hop_text_equals(fields->name, "value");
}

bool hop_draft_set(hop_draft *draft, const hop_field_type *field, hop_bytes text,
                   hop_error *error) {
    if (field->entry != NULL)
        return hop_draft_set_items(draft, field, text, error);
    if (!check_is_free(draft, field, error))
        return false;
    if (field->type == NULL)
        return set_plain(draft, field, text, error);
    if (hop_text_equals(hop_type_layout(field->type)->name, "google.protobuf.Timestamp"))
        return set_timestamp(draft, field, text, error);
    if (!is_wrapper(field->type))
        return set_from_json(draft, field, text, error);
    hop_draft *wrapper = add_message(draft, field, field->type);
    return set_plain(wrapper, wrapper->fields, text, error);
}

bool hop_draft_set_items(hop_draft *draft, const hop_field_type *field, hop_bytes json,
                         hop_error *error) {
    const char *alone = hop_arena_printf(draft->arena, "{\"%s\":%s}", field->name,
                                         hop_arena_text(draft->arena, json));
    item *items = append_item(draft, field);
    items->is_packed = true;
    return (hop_json_check(json, error) &&
            hop_type_from_json(draft->type, hop_bytes_of_text(alone), draft->arena,
                               &items->value.bytes, error)) ||
           explain_json(draft, field, error);
}

/* ---- Packing it. One walk counts the bytes, and the same walk then writes them. */

typedef struct {
    uint8_t *bytes; /* NULL while it only counts. */
    size_t size;
} packer;

static void put_bytes(packer *self, hop_bytes bytes) {
    if (self->bytes != NULL)
        hop_bytes_write(self->bytes + self->size, bytes);
    self->size += bytes.size;
}

static void put_varint(packer *self, uint64_t number) {
    do {
        uint8_t byte = (uint8_t)(number & 0x7F) | (number > 0x7F ? 0x80 : 0);
        put_bytes(self, hop_bytes_at(&byte, 1));
        number >>= 7;
    } while (number > 0);
}

static void put_value(packer *self, hop_wire_value value) {
    uint64_t little_endian = htole64(value.bits);
    if (value.wire_type == WIRE(LENGTH_PREFIXED)) {
        put_varint(self, value.bytes.size);
        put_bytes(self, value.bytes);
    } else if (value.wire_type == WIRE(VARINT)) {
        put_varint(self, value.bits);
    } else {
        put_bytes(self, hop_bytes_at(&little_endian, value.wire_type == WIRE(32BIT) ? 4 : 8));
    }
}

static void put_fields(packer *self, const hop_draft *draft);

static void put_message(packer *self, hop_draft *message) {
    if (self->bytes == NULL) {
        packer counter = {0};
        put_fields(&counter, message);
        message->packed_size = counter.size;
    }
    put_varint(self, message->packed_size);
    if (self->bytes == NULL)
        self->size += message->packed_size;
    else
        put_fields(self, message);
}

static void put_item(packer *self, const hop_field_type *field, const item *each) {
    if (each->is_packed) {
        put_bytes(self, each->value.bytes);
        return;
    }
    bool is_zero = each->message == NULL && each->value.bits == 0 && each->value.bytes.size == 0;
    if (is_zero && !field->has_presence && !field->is_list)
        return;
    put_varint(self, (uint64_t)field->number << 3 | each->value.wire_type);
    if (each->message != NULL)
        put_message(self, each->message);
    else
        put_value(self, each->value);
}

static void put_fields(packer *self, const hop_draft *draft) {
    for (size_t index = 0; index < draft->field_count; index++)
        for (const item *each = draft->slots[index].first; each != NULL; each = each->next)
            put_item(self, &draft->fields[index], each);
}

hop_bytes hop_draft_pack(hop_draft *draft) {
    packer counter = {0};
    put_fields(&counter, draft);
    packer writer = {.bytes = hop_arena_take(draft->arena, counter.size + 1)};
    put_fields(&writer, draft);
    return hop_bytes_at(writer.bytes, writer.size);
}
