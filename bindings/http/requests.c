/* From an HTTP request to a call of an export. */
#include "bindings/http/daemon.h"
#include "bindings/http/exchange.h"
#include "runtime/base/bounds.h"
#include "runtime/base/hint.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"
#include "runtime/schema/document.h"
#include "runtime/schema/json.h"
#include "runtime/schema/payload.h"
#include "runtime/schema/wire_headers.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <strings.h>

/* Past the target's timeout, so that a handler that hangs is reported as such. */
#define TIME_FOR_LAST_WORDS_MS 3000

const char *hop_http_header(const hop_http_exchange *exchange, const char *name) {
    for (size_t index = 0; index < exchange->header_count; index++)
        if (strcasecmp(exchange->headers[index].name, name) == 0)
            return exchange->headers[index].value;
    return "";
}

static bool bears_any(const char *authorization, const hop_texts *tokens) {
    bool is_known = false;
    for (size_t index = 0; index < tokens->count; index++)
        is_known |= hop_http_bears(authorization, tokens->items[index]);
    return is_known;
}

static bool check_token(hop_http_exchange *exchange) {
    const hop_texts *tokens = &exchange->assembly->listen.tokens;
    if (tokens->count == 0 || bears_any(hop_http_header(exchange, "Authorization"), tokens))
        return true;
    exchange->response.header = (hop_header_field){"WWW-Authenticate", "Bearer"};
    return hop_http_refuse(exchange, MHD_HTTP_UNAUTHORIZED,
                           "the token is missing or wrong. Send \"Authorization: Bearer TOKEN\"");
}

static bool check_method(hop_http_exchange *exchange, const char *allowed) {
    if (hop_text_equals(exchange->method, allowed))
        return true;
    exchange->response.header = (hop_header_field){"Allow", allowed};
    return hop_http_refuse(exchange, MHD_HTTP_METHOD_NOT_ALLOWED, "%s takes only %s",
                           exchange->path, allowed);
}

static bool refuse_path(hop_http_exchange *exchange) {
    const hop_assembly *assembly = exchange->assembly;
    hop_hint hint = {.wanted = exchange->path};
    for (size_t index = assembly->first_export; index < assembly->destination_count; index++) {
        const hop_destination_model *export = &assembly->destinations[index];
        for (size_t each = 0; export->http_path != NULL && each < export->operation_count; each++)
            hop_hint_offer(&hint, hop_arena_printf(&exchange->arena, "%s/%s", export->http_path,
                                                   export->operations[each]->name));
    }
    return hop_http_refuse(exchange, MHD_HTTP_NOT_FOUND, "there is nothing at %.200s. %s",
                           exchange->path, hop_hint_sentence(&hint));
}

static bool takes_document(const hop_operation_type *operation) {
    return hop_layout_is_document(hop_type_layout(operation->input));
}

static bool find_operation(hop_http_exchange *exchange) {
    const hop_assembly *assembly = exchange->assembly;
    for (size_t index = assembly->first_export; index < assembly->destination_count; index++) {
        const hop_destination_model *export = &assembly->destinations[index];
        if (export->http_path == NULL || !hop_text_starts_with(exchange->path, export->http_path))
            continue;
        const char *rest = exchange->path + strlen(export->http_path);
        hop_error ignored;
        exchange->export = export;
        exchange->operation =
            *rest == '/' ? hop_export_operation(export, rest + 1, &ignored) : NULL;
        if (*rest == '\0' && export->operation_count == 1 && takes_document(export->operations[0]))
            exchange->operation = export->operations[0];
        if (exchange->operation != NULL)
            return true;
    }
    return refuse_path(exchange);
}

static bool is_media_type(const char *header, const char *type) {
    return strcspn(header, "; \t") == strlen(type) && strncasecmp(header, type, strlen(type)) == 0;
}

static bool check_encoding(hop_http_exchange *exchange) {
    const char *encoding = hop_http_header(exchange, "Content-Encoding");
    return *encoding == '\0' || strcasecmp(encoding, "identity") == 0 ||
           hop_http_refuse(exchange, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
                           "the Content-Encoding is \"%.100s\". Send the body as it is", encoding);
}

/* A document has any type. A web page can post some of those without asking, and a browser on this
 * machine would pass for a client; but it tells on the page, with an Origin. */
static bool check_document(hop_http_exchange *exchange) {
    const hop_assembly *assembly = exchange->assembly;
    exchange->wants_json = true;
    if (assembly->listen.tokens.count == 0 && *hop_http_header(exchange, "Origin") != '\0')
        return hop_http_refuse(
            exchange, MHD_HTTP_FORBIDDEN,
            "a web page can send a document only with a token. Set listen.token");

    const char *encoding = hop_http_header(exchange, "Content-Encoding");
    bool begins_with_gunzip =
        assembly->components[exchange->export->component].pipeline->stages[0]->kind ==
        TWOHOP__WORKER__PIPELINE__STAGE__KIND__GUNZIP;
    return (begins_with_gunzip && strcasecmp(encoding, "gzip") == 0) || check_encoding(exchange);
}

/* The answer takes the form of the request, unless Accept names only the other. */
static bool choose_forms(hop_http_exchange *exchange) {
    if (takes_document(exchange->operation))
        return check_document(exchange);
    const char *type = hop_http_header(exchange, "Content-Type");
    exchange->sends_json = is_media_type(type, HOP_JSON_TYPE);
    if (!exchange->sends_json && !is_media_type(type, HOP_PROTOBUF_TYPE) &&
        !is_media_type(type, "application/protobuf"))
        return hop_http_refuse(
            exchange, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
            "the Content-Type is \"%.100s\". Send " HOP_JSON_TYPE " or " HOP_PROTOBUF_TYPE, type);
    if (!check_encoding(exchange))
        return false;

    const char *accepted = hop_http_header(exchange, "Accept");
    bool names_json = strcasestr(accepted, HOP_JSON_TYPE) != NULL;
    bool names_protobuf = strcasestr(accepted, "protobuf") != NULL;
    exchange->wants_json = names_json == names_protobuf ? exchange->sends_json : names_json;
    return true;
}

void hop_http_check_size(hop_http_exchange *exchange, uint64_t size) {
    uint64_t limit = exchange->assembly->max_message_size;
    if (size > limit)
        hop_http_refuse(exchange, MHD_HTTP_CONTENT_TOO_LARGE,
                        "the body is past the max_message_size of %s", hop_format_size(limit).text);
}

void hop_http_route(hop_http_exchange *exchange, hop_bytes openapi) {
    if (!check_token(exchange))
        return;
    if (hop_text_equals(exchange->path, "/openapi.json")) {
        if (hop_text_equals(exchange->method, "HEAD") || check_method(exchange, "GET"))
            exchange->response =
                (hop_http_response){.status = MHD_HTTP_OK,
                                    .content_type = HOP_JSON_TYPE,
                                    .body = hop_arena_copy(&exchange->arena, openapi)};
        return;
    }
    if (find_operation(exchange) && check_method(exchange, "POST") && choose_forms(exchange))
        hop_http_check_size(exchange,
                            strtoull(hop_http_header(exchange, "Content-Length"), NULL, 10));
}

static bool read_payload(hop_http_exchange *exchange, Twohop__Wire__Message *message,
                         hop_error *error) {
    const hop_type *type = exchange->operation->input;
    hop_bytes payload = hop_buffer_bytes(&exchange->body);
    bool is_read = exchange->sends_json
                       ? hop_json_to_payload(type, payload, &exchange->arena, &payload, error)
                       : hop_payload_check(hop_type_layout(type), payload, error);
    message->payload = hop_field_of_bytes(payload);
    return is_read;
}

/* The engine checks them too, but could not say that they are what is wrong. */
static bool read_headers(hop_http_exchange *exchange, Twohop__Wire__Message *message,
                         hop_error *error) {
    hop_arena *arena = &exchange->arena;
    for (size_t index = 0; index < exchange->header_count; index++)
        if (!hop_header_is_of_transport(exchange->headers[index].name))
            HOP_PUSH(arena, message->headers, message->n_headers,
                     hop_header_to_wire(exchange->headers[index], arena));
    hop_bytes ignored = {0};
    return hop_headers_of_wire(message, arena, &ignored, error);
}

static bool read_key(hop_http_exchange *exchange, Twohop__Wire__Call *call, hop_error *error) {
    call->idempotency_key = (char *)hop_http_header(exchange, "Idempotency-Key");
    return strlen(call->idempotency_key) <= HOP_MAX_KEY_LENGTH ||
           hop_error_set(error, HOP_INVALID, "the Idempotency-Key is past the limit of %d bytes",
                         HOP_MAX_KEY_LENGTH);
}

const Twohop__Wire__Call *hop_http_make_call(hop_http_exchange *exchange) {
    Twohop__Wire__Call *call = hop_arena_message(&exchange->arena, &twohop__wire__call__descriptor);
    call->message = hop_arena_message(&exchange->arena, &twohop__wire__message__descriptor);
    call->message->export_name = (char *)exchange->export->short_name;
    call->message->operation = (char *)exchange->operation->name;
    call->timeout_ms = exchange->assembly->components[exchange->export->component].timeout_ms +
                       TIME_FOR_LAST_WORDS_MS;
    hop_error error;
    if (read_key(exchange, call, &error) && read_headers(exchange, call->message, &error) &&
        read_payload(exchange, call->message, &error))
        hop_http_check_size(exchange, call->message->payload.len);
    else
        hop_http_refuse(exchange, MHD_HTTP_BAD_REQUEST, "%s", error.text);
    return exchange->response.status == 0 ? call : NULL;
}
