#include "bindings/cli/saved_message.h"

#include "bindings/cli/message_output.h"
#include "runtime/base/bounds.h"
#include "runtime/base/hint.h"
#include "runtime/base/text.h"
#include "runtime/schema/json.h"
#include "runtime/schema/masking.h"
#include "runtime/schema/service.h"
#include "runtime/schema/terms.h"
#include "runtime/schema/wire_headers.h"

#include <sodium.h>

void hop_saved_message_write(FILE *stream, const Twohop__Admin__Message *message) {
    const Twohop__Wire__Message *content = message->content;
    json_t *headers = json_array();
    for (size_t index = 0; index < content->n_headers; index++)
        json_array_append_new(headers, json_pack("{ssss}", "name", content->headers[index]->name,
                                                 "value", content->headers[index]->value));
    json_t *object = json_object();
    hop_json_add_text(object, "id", message->id);
    hop_json_add_text(object, "destination", message->destination);
    hop_json_add_text(object, "operation", content->operation);
    hop_json_add_text(object, "type", content->terms->type);
    json_object_set_new(object, "headers", headers);
    hop_json_add_terms(object, content->terms);
    if (content->delay_ms != 0)
        hop_json_add_count(object, "delay_ms", content->delay_ms);
    if (content->terms->expires_ms != 0)
        hop_json_add_count(object, "expires_ms", content->terms->expires_ms);

    hop_arena arena = {0};
    bool has_json = message->payload->form_case == TWOHOP__ADMIN__PAYLOAD__FORM_JSON;
    hop_write_json_with(stream, object,
                        hop_arena_printf(&arena, ",\"payload\":%s,\"payload_base64\":\"%s\"",
                                         has_json ? message->payload->json : "null",
                                         hop_base64(hop_bytes_of_field(content->payload), &arena)));
    hop_arena_free(&arena);
}

/* ---- Reading the members. One that is null is as good as absent. */

typedef struct {
    hop_arena *arena;
    hop_error *error;
    json_t *object;
    Twohop__Wire__Message *message;
    hop_bytes json; /* Of the payload, as it is spelt in the line. Empty if there is none. */
    char *base64;   /* May be NULL. */
} reading;

static json_t *member(const reading *self, const char *name) {
    json_t *value = json_object_get(self->object, name);
    return json_is_null(value) ? NULL : value;
}

static bool refuse(const reading *self, const char *name, const char *kind) {
    return hop_error_set(self->error, HOP_INVALID, "\"%s\" has to be %s", name, kind);
}

/* Returns NULL unless it is a string with no NUL. */
static char *text_of(const reading *self, const json_t *value) {
    hop_bytes bytes = hop_bytes_at(json_string_value(value), json_string_length(value));
    return json_is_string(value) && hop_is_text(bytes) ? hop_arena_text(self->arena, bytes) : NULL;
}

static bool read_text(const reading *self, const char *name, char **text) {
    if (member(self, name) == NULL)
        return true;
    *text = text_of(self, member(self, name));
    return *text != NULL || refuse(self, name, "a string");
}

static bool read_flag(const reading *self, const char *name, protobuf_c_boolean *flag) {
    const json_t *value = member(self, name);
    *flag = json_is_true(value);
    return value == NULL || json_is_boolean(value) || refuse(self, name, "true or false");
}

static bool read_duration(const reading *self, const char *name, uint64_t *duration_ms) {
    const json_t *value = member(self, name);
    double number = json_number_value(value);
    bool is_within = json_is_number(value) && number >= 0 && number <= (double)HOP_MAX_DURATION_MS;
    *duration_ms = is_within ? (uint64_t)number : 0;
    return value == NULL || (is_within && (double)*duration_ms == number) ||
           refuse(self, name, "a whole number of milliseconds, from 0 to 100 years");
}

static bool add_header(const reading *self, const char *name, const json_t *value) {
    hop_header_field header = {name, text_of(self, value)};
    if (header.name == NULL || header.value == NULL)
        return false;
    HOP_PUSH(self->arena, self->message->headers, self->message->n_headers,
             hop_header_to_wire(header, self->arena));
    return true;
}

/* An object is easier to write by hand, but cannot have a name twice. */
static bool read_headers(const reading *self) {
    json_t *headers = member(self, "headers");
    bool is_sound = headers == NULL || json_is_array(headers) || json_is_object(headers);
    for (size_t index = 0; is_sound && index < json_array_size(headers); index++) {
        const json_t *item = json_array_get(headers, index);
        is_sound = json_object_size(item) == 2 &&
                   add_header(self, text_of(self, json_object_get(item, "name")),
                              json_object_get(item, "value"));
    }
    for (void *at = json_object_iter(headers); is_sound && at != NULL;
         at = json_object_iter_next(headers, at))
        is_sound = add_header(self, hop_arena_printf(self->arena, "%s", json_object_iter_key(at)),
                              json_object_iter_value(at));
    return is_sound ||
           refuse(self, "headers", "a list such as [{\"name\": \"tenant\", \"value\": \"7\"}]");
}

static bool check_name(const reading *self, const char *name) {
    static const char *const names[] = {
        "id",         "destination", "operation",     "type",    "headers",
        "reply_to",   "best_effort", "report",        "discard", "delay_ms",
        "expires_ms", "payload",     "payload_base64"};
    hop_hint hint = {.wanted = name};
    for (size_t index = 0; index < HOP_COUNT(names); index++) {
        if (hop_text_equals(names[index], name))
            return true;
        hop_hint_offer(&hint, names[index]);
    }
    return hop_error_set(
        self->error, HOP_INVALID,
        "a saved message has no \"%.64s\", and its fields go inside \"payload\". %s", name,
        hop_hint_sentence(&hint));
}

static bool read_members(reading *self, hop_bytes line) {
    hop_json_parts parts = hop_json_split(hop_json_whole(NULL, line), self->arena);
    for (size_t index = 0; index < parts.count; index++) {
        const char *name = hop_arena_text(self->arena, parts.items[index].key);
        if (!check_name(self, name))
            return false;
        if (hop_text_equals(name, "payload") && member(self, name) != NULL)
            self->json = parts.items[index].text;
    }
    Twohop__Wire__Message *message = self->message;
    hop_terms *terms = message->terms;
    return read_text(self, "destination", &message->export_name) &&
           read_text(self, "operation", &message->operation) &&
           read_text(self, "type", &terms->type) && read_headers(self) &&
           read_text(self, "reply_to", &terms->reply_to) &&
           read_flag(self, "best_effort", &terms->best_effort) &&
           read_flag(self, "report", &terms->report) &&
           read_flag(self, "discard", &terms->discard) &&
           read_duration(self, "delay_ms", &message->delay_ms) &&
           read_duration(self, "expires_ms", &terms->expires_ms) &&
           read_text(self, "payload_base64", &self->base64);
}

/* ---- Reading the payload */

static bool decode_base64(const reading *self, hop_bytes *bytes) {
    size_t length = strlen(self->base64);
    uint8_t *data = hop_arena_take(self->arena, length + 1);
    size_t size = 0;
    if (sodium_base642bin(data, length + 1, self->base64, length, NULL, &size, NULL,
                          sodium_base64_VARIANT_ORIGINAL) != 0)
        return refuse(self, "payload_base64", "base64");
    *bytes = hop_bytes_at(data, size);
    return true;
}

static const hop_type *find_type(const reading *self, hop_saved_types types) {
    const char *name = self->message->terms->type;
    if (*name == '\0' && types.service != NULL) {
        const hop_operation_type *operation =
            hop_service_find(types.service, self->message->operation, self->error);
        return operation == NULL ? NULL : operation->input;
    }
    const hop_type *type = *name == '\0' ? NULL : hop_schema_type(types.schema, name);
    if (*name == '\0')
        hop_error_set(
            self->error, HOP_INVALID,
            "the destination takes any type, so give the full name of the payload's as \"type\"");
    else if (type == NULL)
        hop_error_set(self->error, HOP_INVALID,
                      "the module has no type \"%.256s\". Correct it, or remove \"payload\" to "
                      "load \"payload_base64\" as it is",
                      name);
    return type;
}

static bool convert(const reading *self, const hop_type *type, hop_bytes *payload) {
    hop_bytes json = self->json;
    return ((!hop_type_is_sensitive(type) ||
             hop_json_unmask(type, &json, (hop_bytes){0}, self->arena, self->error)) &&
            hop_json_to_payload(type, json, self->arena, payload, self->error)) ||
           hop_error_prefix(self->error, "payload");
}

/* A tool may have spelt the same JSON in another way. That is no edit. */
static bool is_unedited(const reading *self, const hop_type *type, hop_bytes saved) {
    char *json = NULL;
    hop_bytes before = {0};
    hop_bytes after = {0};
    hop_error ignored;
    if (!hop_type_to_json(type, saved, self->arena, &json, &ignored))
        return false;
    return hop_bytes_compare(hop_bytes_of_text(json), self->json) == 0 ||
           (hop_type_from_json(type, hop_bytes_of_text(json), self->arena, &before, &ignored) &&
            hop_type_from_json(type, self->json, self->arena, &after, &ignored) &&
            hop_bytes_compare(before, after) == 0);
}

static bool read_payload(const reading *self, hop_saved_types types, hop_bytes *payload) {
    if (self->base64 != NULL && !decode_base64(self, payload))
        return false;
    if (self->json.size == 0)
        return self->base64 != NULL ||
               hop_error_set(self->error, HOP_INVALID, "it has no \"payload\". An empty one is {}");
    const hop_type *type = find_type(self, types);
    return type != NULL && ((self->base64 != NULL && is_unedited(self, type, *payload)) ||
                            convert(self, type, payload));
}

Twohop__Wire__Message *hop_saved_message_read(hop_bytes line, hop_saved_types types,
                                              hop_arena *arena, hop_error *error) {
    size_t flags = JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL;
    reading self = {.arena = arena,
                    .error = error,
                    .object = json_loadb((const char *)line.data, line.size, flags, NULL),
                    .message = hop_arena_message(arena, &twohop__wire__message__descriptor)};
    self.message->terms = hop_terms_copy(NULL, arena);
    if (!json_is_object(self.object) && hop_json_check(line, error))
        hop_error_set(error, HOP_INVALID,
                      "it is no JSON object. Put one on each line, with no list around them");
    hop_bytes payload = {0};
    bool is_read = json_is_object(self.object) && read_members(&self, line) &&
                   read_payload(&self, types, &payload);
    json_decref(self.object);
    self.message->payload = hop_field_of_bytes(payload);
    return is_read ? self.message : NULL;
}
