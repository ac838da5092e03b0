/* The calls of an import that has `http`, in a worker: libcurl, with one handle, so that a
 * connection is used again. */
#include "bindings/http/import.h"

#include "runtime/base/bounds.h"
#include "runtime/base/headers.h"
#include "runtime/base/memory.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"
#include "runtime/schema/service.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <strings.h>

#define CONNECT_TIMEOUT_MS 10000

typedef struct {
    const Twohop__Worker__Import__Http *api;
    uint64_t max_message_size;
    hop_schema *schema;
    const hop_service_type *service;
    CURL *handle;

    /* Of the call under way. */
    hop_buffer *body;
    bool has_connected;
    bool is_too_large;
} http_import;

static void close_import(void *argument) {
    http_import *self = argument;
    curl_easy_cleanup(self->handle);
    hop_schema_free(self->schema);
    free(self);
}

static void *open_import(const Twohop__Worker__Plan *plan, const Twohop__Worker__Import *import,
                         hop_error *error) {
    http_import *self = hop_allocate(1, sizeof *self);
    self->api = import->http;
    self->max_message_size = plan->max_message_size;
    self->schema = hop_schema_load(hop_bytes_of_field(plan->schema), error);
    self->handle = curl_easy_init();
    if (self->schema != NULL && self->handle != NULL) {
        self->service = hop_schema_service(self->schema, import->service);
        return self;
    }
    if (self->handle == NULL)
        hop_error_set(error, HOP_SYSTEM_FAILED, "libcurl does not start");
    close_import(self);
    return NULL;
}

static size_t take_body(char *part, size_t unit, size_t size, void *argument) {
    (void)unit; /* Always 1. */
    http_import *self = argument;
    self->is_too_large = hop_buffer_size(self->body) + size > self->max_message_size;
    if (self->is_too_large)
        return 0;
    hop_buffer_append(self->body, hop_bytes_at(part, size));
    return size;
}

static int note_connection(void *argument, char *address, char *own_address, int port,
                           int own_port) {
    (void)address;
    (void)own_address;
    (void)port;
    (void)own_port;
    ((http_import *)argument)->has_connected = true;
    return CURL_PREREQFUNC_OK;
}

static bool has_header(const struct curl_slist *lines, const char *name) {
    size_t length = strlen(name);
    while (lines != NULL &&
           (strcspn(lines->data, ":;") != length || strncasecmp(lines->data, name, length) != 0))
        lines = lines->next;
    return lines != NULL;
}

/* The first of a name stays. To libcurl, a name with a semicolon is a header with no value. */
static void add_header(struct curl_slist **lines, hop_header_field header, hop_arena *arena) {
    if (!has_header(*lines, header.name))
        *lines = curl_slist_append(*lines, hop_arena_printf(arena, "%s%s%s", header.name,
                                                            *header.value == '\0' ? ";" : ": ",
                                                            header.value));
}

static bool has_body(const hop_http_mapping *mapping) {
    return !hop_text_equals(mapping->method, "GET") && !hop_text_equals(mapping->method, "DELETE");
}

/* The descriptor's headers come first, so that no message can replace one. */
static struct curl_slist *list_headers(const hop_api_call *call, const hop_import_call *outward) {
    struct curl_slist *lines = curl_slist_append(NULL, "Expect:");
    for (size_t index = 0; index < call->mapping->n_headers; index++) {
        const Twohop__Wire__Header *header = call->mapping->headers[index];
        add_header(&lines, (hop_header_field){header->name, header->value}, call->arena);
    }
    add_header(&lines, (hop_header_field){"Idempotency-Key", outward->idempotency_key},
               call->arena);
    add_header(&lines, (hop_header_field){"Accept", "application/json"}, call->arena);
    const char *media_type = outward->media_type != NULL ? outward->media_type : "application/json";
    if (has_body(call->mapping))
        add_header(&lines, (hop_header_field){"Content-Type", media_type}, call->arena);
    hop_bytes rest = outward->headers;
    for (hop_header_field header; hop_headers_next(&rest, &header);)
        if (!hop_header_is_of_transport(header.name))
            add_header(&lines, header, call->arena);
    return lines;
}

static void prepare(http_import *self, hop_api_call *call, const hop_import_call *outward) {
    CURL *handle = self->handle;
    self->body = &call->body;
    self->has_connected = false;
    self->is_too_large = false;
    curl_easy_reset(handle);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, call->mapping->method);
    if (has_body(call->mapping)) {
        hop_bytes body =
            outward->media_type != NULL ? outward->document : hop_bytes_of_text(call->json);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE, (long)body.size);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, body.data);
    }
    if (*self->api->ca_file != '\0')
        curl_easy_setopt(handle, CURLOPT_CAINFO, self->api->ca_file);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "twohop");
    curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)outward->timeout_ms);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, self);
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, note_connection);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, self);
}

static hop_answer *read_response(const http_import *self, hop_api_call *call) {
    curl_off_t retry_after_s = 0;
    curl_easy_getinfo(self->handle, CURLINFO_RESPONSE_CODE, &call->status);
    curl_easy_getinfo(self->handle, CURLINFO_CONTENT_TYPE, &call->content_type);
    curl_easy_getinfo(self->handle, CURLINFO_RETRY_AFTER, &retry_after_s);
    if (call->content_type == NULL)
        call->content_type = "";
    if (retry_after_s > 0)
        call->retry_after_ms = 1000 * hop_min((uint64_t)retry_after_s, HOP_MAX_RETRY_AFTER_MS);
    return hop_api_answer(call);
}

/* Where a kept connection has died, libcurl makes a new one, which may be refused. */
static hop_answer *explain_failure(const http_import *self, CURLcode code, uint64_t timeout_ms,
                                   hop_arena *arena) {
    if (!self->has_connected || code == CURLE_COULDNT_CONNECT)
        return hop_answer_failure(
            arena, HOP_ANSWER(UNAVAILABLE), "no connection: %s%s", curl_easy_strerror(code),
            code == CURLE_PEER_FAILED_VERIFICATION ? ". To trust a private certificate, set ca_file"
                                                   : "");
    if (self->is_too_large)
        return hop_answer_failure(arena, HOP_ANSWER(REJECTED),
                                  "the response is past the max_message_size of %s",
                                  hop_format_size(self->max_message_size).text);
    if (code == CURLE_OPERATION_TIMEDOUT)
        return hop_answer_failure(arena, HOP_ANSWER(TIMEOUT), "no response came within %s",
                                  hop_format_duration(timeout_ms).text);
    return hop_answer_failure(arena, HOP_ANSWER(EXCEPTION), "%s", curl_easy_strerror(code));
}

static hop_answer *perform(http_import *self, hop_api_call *call, const char *url,
                           const hop_import_call *outward) {
    struct curl_slist *headers = list_headers(call, outward);
    prepare(self, call, outward);
    curl_easy_setopt(self->handle, CURLOPT_URL, url);
    curl_easy_setopt(self->handle, CURLOPT_HTTPHEADER, headers);
    CURLcode code = curl_easy_perform(self->handle);
    hop_answer *answer = code == CURLE_OK
                             ? read_response(self, call)
                             : explain_failure(self, code, outward->timeout_ms, call->arena);
    curl_slist_free_all(headers);
    hop_buffer_free(&call->body);
    return answer;
}

static hop_answer *call_api(void *argument, const hop_import_call *outward, hop_arena *arena) {
    http_import *self = argument;
    hop_error error;
    hop_api_call call = {.api = self->api,
                         .operation = hop_service_find(self->service, outward->operation, &error),
                         .arena = arena};
    const char *url = NULL;
    if (call.operation != NULL &&
        hop_type_to_json(call.operation->input, outward->payload, arena, &call.json, &error)) {
        call.mapping = self->api->operations[call.operation - self->service->operations];
        url = hop_api_url(&call, &error);
    }
    return url == NULL ? hop_answer_failure(arena, HOP_ANSWER(REJECTED), "%s", error.text)
                       : perform(self, &call, url, outward);
}

const hop_import_binding hop_import_binding_of_library = {
    .open = open_import, .call = call_api, .close = close_import};
