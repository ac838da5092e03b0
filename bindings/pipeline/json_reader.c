/* The stages `json` and `jsonl` of an export. jansson reads one record at a time, so no tree of the
 * whole document is built, and each record's line is known. */
#include "bindings/pipeline/encoding.h"
#include "bindings/pipeline/stages.h"
#include "runtime/base/text.h"
#include "runtime/schema/field_names.h"
#include "runtime/schema/json_walk.h"

#include <jansson.h>

/* The values are thrown away, so reading integers as reals only spares them a range check. */
#define ONE_VALUE                                                                                  \
    (JSON_DISABLE_EOF_CHECK | JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL)

typedef struct {
    const hop_stage *stage;
    hop_message_taker taker;
    hop_bytes text;
    hop_bytes rest;
    bool has_found_records;
    hop_arena arena; /* Is reset for each record. */
} json_reader;

static bool blame(const json_reader *self, const uint8_t *place, hop_error *error) {
    hop_bytes before = hop_bytes_at(self->text.data, (size_t)(place - self->text.data));
    return hop_error_at_line(error, 1 + hop_count_line_ends(before));
}

static uint8_t peek(json_reader *self) {
    while (self->rest.size > 0 && hop_trim(hop_bytes_at(self->rest.data, 1)).size == 0)
        self->rest = hop_bytes_after(self->rest, 1);
    return self->rest.size == 0 ? 0 : self->rest.data[0];
}

static bool skip_mark(json_reader *self, char mark) {
    bool is_next = peek(self) == (uint8_t)mark;
    self->rest = hop_bytes_after(self->rest, is_next);
    return is_next;
}

static bool refuse(const json_reader *self, const char *expected, hop_error *error) {
    hop_error_set(error, HOP_INVALID, "not JSON: %s is expected%s", expected,
                  self->rest.size == 0 ? ", and the document is cut short" : "");
    return blame(self, self->rest.data, error);
}

/* What libprotobuf and jansson say goes on with a quotation after `mark`. */
static void withhold_quotation(const json_reader *self, const char *mark, char *text) {
    char *quotation = strstr(text, mark);
    if (quotation != NULL && hop_type_is_sensitive(self->stage->type))
        *quotation = '\0';
}

static bool take_value(json_reader *self, hop_bytes *value, hop_error *error) {
    peek(self);
    json_error_t cause;
    json_t *parsed = json_loadb((const char *)self->rest.data, self->rest.size, ONE_VALUE, &cause);
    *value = hop_bytes_at(self->rest.data, (size_t)cause.position);
    self->rest = hop_bytes_after(self->rest, value->size);
    if (parsed != NULL) {
        json_decref(parsed);
        return true;
    }
    withhold_quotation(self, " near ", cause.text);
    if (json_error_code(&cause) == json_error_invalid_utf8 ||
        memchr(value->data, 0, value->size) != NULL)
        hop_error_set(error, HOP_INVALID, "the text is not UTF-8, as JSON must be");
    else if (json_error_code(&cause) == json_error_null_character)
        hop_error_set(error, HOP_INVALID, "a string holds a NUL, which no message can");
    else
        hop_error_set(error, HOP_INVALID, "not JSON: %s", cause.text);
    return blame(self, self->rest.data, error);
}

/* libprotobuf could leave them out too, but would swallow a misspelt enum with them. */
static hop_bytes without_unknown_fields(hop_json_part whole, hop_arena *arena) {
    if (whole.type == NULL || hop_type_is_well_known(whole.type))
        return whole.text;
    hop_json_parts parts = hop_json_split(whole, arena);
    bool is_message = hop_json_is_object(whole) && !whole.is_collection;
    size_t kept_count = 0;
    for (size_t index = 0; index < parts.count; index++) {
        hop_json_part part = parts.items[index];
        if (is_message && part.field == NULL)
            continue;
        part.text = without_unknown_fields(part, arena);
        parts.items[kept_count++] = part;
    }
    parts.count = kept_count;
    return is_message && kept_count == 0 ? hop_bytes_of_text("{}")
                                         : hop_json_join(whole, parts, arena);
}

/* Such an object is most often the wrapper of the records, which would be lost with it. */
static bool check_has_field(json_reader *self, hop_json_part record, hop_error *error) {
    if (hop_type_is_well_known(record.type) || !hop_stage_expects_fields(self->stage))
        return true;
    hop_json_parts members = hop_json_split(record, &self->arena);
    for (size_t index = 0; index < members.count; index++)
        if (members.items[index].field != NULL)
            return true;
    return members.count == 0 ||
           hop_error_set(error, HOP_INVALID,
                         "no member of the record is a field of %s; the first is \"%.100s\". %s",
                         hop_type_layout(record.type)->name,
                         hop_arena_text(&self->arena, members.items[0].key),
                         self->has_found_records
                             ? "Name them as the fields are named, or remove the record"
                             : "Name the member that holds the records, with the stage's option "
                               "record");
}

static bool convert(json_reader *self, hop_bytes json, hop_error *error) {
    const hop_type *type = self->stage->type;
    hop_arena_reset(&self->arena);
    if (json.data[0] != '{')
        return hop_error_set(error, HOP_INVALID, "a record has to be an object, in { and }");
    if (self->stage->options->ignores_unknown_fields) {
        hop_json_part record = hop_json_whole(type, json);
        if (!check_has_field(self, record, error))
            return false;
        json = without_unknown_fields(record, &self->arena);
    }

    hop_bytes message = {0};
    if (hop_type_from_json(type, json, &self->arena, &message, error))
        return self->taker.take(self->taker.self, message, error);
    if (strstr(error->text, " has no field ") == NULL)
        withhold_quotation(self, ": ", error->text);
    else
        hop_error_set(error, HOP_INVALID,
                      "%s Or give the stage the option %sunknown_fields: ignore", error->text,
                      self->has_found_records ? "" : "record, or ");
    return false;
}

static bool read_record(json_reader *self, hop_error *error) {
    hop_bytes json = {0};
    return take_value(self, &json, error) &&
           (convert(self, json, error) || blame(self, json.data, error));
}

/* A list of them, or one alone. */
static bool read_records(json_reader *self, hop_error *error) {
    if (!skip_mark(self, '['))
        return read_record(self, error);
    self->has_found_records = true;
    if (skip_mark(self, ']'))
        return true;
    do {
        if (!read_record(self, error))
            return false;
    } while (skip_mark(self, ','));
    return skip_mark(self, ']') || refuse(self, "a comma or ]", error);
}

static bool read_within(json_reader *self, const char *path, hop_error *error);

static bool read_member(json_reader *self, const char *path, hop_error *error) {
    hop_bytes key = {0};
    if (peek(self) != '"')
        return refuse(self, "a name in quotes", error);
    if (!take_value(self, &key, error))
        return false;
    if (!skip_mark(self, ':'))
        return refuse(self, "a colon", error);

    hop_bytes wanted = hop_bytes_at(path, strcspn(path, "."));
    hop_bytes ignored = {0};
    if (hop_bytes_compare(hop_bytes_at(key.data + 1, key.size - 2), wanted) != 0)
        return take_value(self, &ignored, error);
    if (path[wanted.size] != '\0')
        return read_within(self, path + wanted.size + 1, error);
    self->has_found_records = true;
    return read_records(self, error);
}

/* `path` is what is left of the option `record`. */
static bool read_within(json_reader *self, const char *path, hop_error *error) {
    hop_bytes ignored = {0};
    if (!skip_mark(self, '{'))
        return take_value(self, &ignored, error);
    if (skip_mark(self, '}'))
        return true;
    do {
        if (!read_member(self, path, error))
            return false;
    } while (skip_mark(self, ','));
    return skip_mark(self, '}') || refuse(self, "a comma or }", error);
}

static bool check_end(json_reader *self, const char *complaint, hop_error *error) {
    peek(self);
    if (self->rest.size == 0)
        return true;
    hop_error_set(error, HOP_INVALID, "%s", complaint);
    return blame(self, self->rest.data, error);
}

static bool read_document(json_reader *self, hop_error *error) {
    const char *path = self->stage->options->record;
    if (!(*path == '\0' ? read_records(self, error) : read_within(self, path, error)) ||
        !check_end(self, "more follows the JSON. For a record on each line, use the stage jsonl",
                   error))
        return false;
    return *path == '\0' || self->has_found_records ||
           hop_error_set(error, HOP_INVALID,
                         "line 1: the document has no member \"%s\", which the option record names",
                         path);
}

static bool read_lines(json_reader *self, hop_error *error) {
    self->has_found_records = true;
    for (hop_bytes rest = self->text; rest.size > 0;) {
        size_t size = hop_line_size(rest);
        self->rest = hop_trim(hop_bytes_at(rest.data, size));
        rest = hop_bytes_after(rest, size);
        if (peek(self) == '[') {
            hop_error_set(error, HOP_INVALID, "a list begins here. For that, use the stage json");
            return blame(self, self->rest.data, error);
        }
        if (self->rest.size > 0 &&
            (!read_record(self, error) ||
             !check_end(self, "more follows the record. Give each a line of its own", error)))
            return false;
    }
    return true;
}

static bool read_with(bool (*read)(json_reader *, hop_error *), const hop_stage *stage,
                      hop_bytes document, hop_message_taker taker, hop_error *error) {
    hop_bytes text = hop_text_skip_mark(document);
    json_reader self = {.stage = stage, .taker = taker, .text = text, .rest = text};
    bool is_read = hop_document_check(document, error) && read(&self, error);
    hop_arena_free(&self.arena);
    return is_read;
}

bool hop_read_json(const hop_stage *stage, hop_bytes document, hop_message_taker taker,
                   hop_error *error) {
    return read_with(read_document, stage, document, taker, error);
}

bool hop_read_jsonl(const hop_stage *stage, hop_bytes document, hop_message_taker taker,
                    hop_error *error) {
    return read_with(read_lines, stage, document, taker, error);
}
