/* The URL of a call. A field is always escaped, so that it can only ever be a value. */
#include "bindings/http/import.h"
#include "runtime/base/text.h"
#include "runtime/schema/template.h"

#include <curl/curl.h>
#include <jansson.h>
#include <stdlib.h>

typedef struct {
    const hop_api_call *call;
    const json_t *input;
    hop_buffer url;
} url_maker;

/* Returns NULL for a field that is not set. */
static const char *field_text(const url_maker *self, const char *path) {
    hop_arena *arena = self->call->arena;
    const json_t *value = self->input;
    char *rest = hop_arena_printf(arena, "%s", path);
    for (const char *name; value != NULL && (name = strsep(&rest, ".")) != NULL;)
        value = json_object_get(value, name);
    if (value == NULL || json_is_string(value))
        return json_string_value(value);
    char *dumped = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    const char *text = hop_arena_printf(arena, "%s", dumped);
    free(dumped);
    return text;
}

static void append_escaped(url_maker *self, const char *text) {
    char *escaped = curl_easy_escape(NULL, text, 0);
    hop_buffer_printf(&self->url, "%s", escaped == NULL ? "" : escaped);
    curl_free(escaped);
}

/* No escape keeps these from naming another resource. */
static bool is_segment(const char *text) {
    return text != NULL && *text != '\0' && !hop_text_equals(text, ".") &&
           !hop_text_equals(text, "..");
}

static bool append_path(url_maker *self, hop_error *error) {
    const char *rest = self->call->mapping->path;
    bool is_in_query = false;
    for (hop_template_piece piece; hop_template_next(&rest, &piece, self->call->arena);) {
        hop_buffer_printf(&self->url, "%s", piece.literal);
        is_in_query |= strchr(piece.literal, '?') != NULL;
        const char *text = piece.field == NULL ? NULL : field_text(self, piece.field);
        if (piece.field != NULL && !is_in_query && !is_segment(text))
            return hop_error_set(error, HOP_INVALID,
                                 "field \"%s\" is part of the path, so it cannot be empty, . or ..",
                                 piece.field);
        append_escaped(self, text == NULL ? "" : text);
    }
    return true;
}

/* Returns NULL if one of its fields is not set. */
static const char *fill_template(const url_maker *self, const char *rest) {
    hop_arena *arena = self->call->arena;
    const char *value = "";
    for (hop_template_piece piece; hop_template_next(&rest, &piece, arena);) {
        const char *text = piece.field == NULL ? "" : field_text(self, piece.field);
        if (text == NULL)
            return NULL;
        value = hop_arena_printf(arena, "%s%s%s", value, piece.literal, text);
    }
    return value;
}

static void append_query(url_maker *self) {
    const hop_http_mapping *mapping = self->call->mapping;
    const char *separator = strchr(mapping->path, '?') == NULL ? "?" : "&";
    for (size_t index = 0; index < mapping->n_query; index++) {
        const char *value = fill_template(self, mapping->query[index]->value);
        if (value == NULL)
            continue;
        hop_buffer_printf(&self->url, "%s", separator);
        append_escaped(self, mapping->query[index]->name);
        hop_buffer_printf(&self->url, "=");
        append_escaped(self, value);
        separator = "&";
    }
}

const char *hop_api_url(const hop_api_call *call, hop_error *error) {
    bool has_fields = strchr(call->mapping->path, '{') != NULL || call->mapping->n_query > 0;
    json_t *input = has_fields ? json_loads(call->json, JSON_DECODE_ANY, NULL) : NULL;
    url_maker self = {.call = call, .input = input};
    hop_buffer_printf(&self.url, "%s", call->api->url);
    bool is_made = append_path(&self, error);
    append_query(&self);
    json_decref(input);
    const char *url = hop_buffer_move_text(&self.url, call->arena);
    return is_made ? url : NULL;
}
