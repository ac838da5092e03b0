/* From the engine's answer, or a refusal, to an HTTP response. */
#include "bindings/http/exchange.h"
#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/schema/json.h"
#include "runtime/schema/service.h"

#include <inttypes.h>
#include <microhttpd.h>

static void respond(hop_http_exchange *exchange, unsigned status, const char *content_type,
                    const char *json) {
    exchange->response.status = status;
    exchange->response.content_type = content_type;
    exchange->response.body = hop_bytes_of_text(hop_arena_printf(&exchange->arena, "%s\n", json));
}

/* `members` is JSON text that begins with a comma, or "". */
static void respond_with_problem(hop_http_exchange *exchange, unsigned status, const char *detail,
                                 const char *members) {
    hop_arena *arena = &exchange->arena;
    const char *json =
        hop_arena_printf(arena, "{\"title\":\"%s\",\"status\":%u,\"detail\":%s%s}",
                         MHD_get_reason_phrase_for(status), status,
                         hop_json_quote(arena, hop_text_keep(arena, detail)), members);
    respond(exchange, status, HOP_PROBLEM_TYPE, json);
    if (status == MHD_HTTP_SERVICE_UNAVAILABLE && exchange->response.header.name == NULL)
        exchange->response.header = (hop_header_field){"Retry-After", "1"};
}

bool hop_http_refuse(hop_http_exchange *exchange, unsigned status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    respond_with_problem(exchange, status, hop_arena_vprintf(&exchange->arena, format, arguments),
                         "");
    va_end(arguments);
    return false;
}

/* Returns NULL, having responded, if the payload is not of `type`, which may be NULL. */
static const char *json_of(hop_http_exchange *exchange, const hop_type *type,
                           const hop_answer *answer) {
    char *json = NULL;
    hop_error error = {.text = "it is a fault that the operation does not declare"};
    if (type == NULL || !hop_type_to_json(type, hop_bytes_of_field(answer->payload),
                                          &exchange->arena, &json, &error))
        hop_http_refuse(exchange, MHD_HTTP_INTERNAL_SERVER_ERROR,
                        "the answer cannot be written as JSON: %s", error.text);
    return json;
}

static void respond_with_value(hop_http_exchange *exchange, const hop_answer *answer) {
    if (!exchange->wants_json) {
        exchange->response = (hop_http_response){
            .status = MHD_HTTP_OK,
            .content_type = HOP_PROTOBUF_TYPE,
            .body = hop_arena_copy(&exchange->arena, hop_bytes_of_field(answer->payload))};
        return;
    }
    const char *json = json_of(exchange, exchange->operation->output, answer);
    if (json != NULL)
        respond(exchange, MHD_HTTP_OK, HOP_JSON_TYPE, json);
}

static void respond_with_fault(hop_http_exchange *exchange, const hop_answer *answer) {
    hop_arena *arena = &exchange->arena;
    const char *type = answer->fault_type;
    const char *json = json_of(exchange, hop_operation_fault(exchange->operation, type), answer);
    if (json != NULL)
        respond_with_problem(
            exchange, MHD_HTTP_UNPROCESSABLE_CONTENT, hop_arena_printf(arena, "fault %s", type),
            hop_arena_printf(arena, ",\"fault_type\":\"%s\",\"fault\":%s", type, json));
}

/* All else that the engine could refuse has been checked, which leaves a key that is in use. */
static void respond_with_failure(hop_http_exchange *exchange, const hop_answer *answer, hop_id id) {
    hop_arena *arena = &exchange->arena;
    unsigned status = MHD_HTTP_INTERNAL_SERVER_ERROR;
    if (answer->kind == HOP_ANSWER(REFUSED))
        status = MHD_HTTP_CONFLICT;
    else if (answer->kind == HOP_ANSWER(TIMEOUT))
        status = MHD_HTTP_GATEWAY_TIMEOUT;
    else if (answer->kind == HOP_ANSWER(UNAVAILABLE))
        status = MHD_HTTP_SERVICE_UNAVAILABLE;
    if (status == MHD_HTTP_SERVICE_UNAVAILABLE && answer->retry_after_ms > 0)
        exchange->response.header = (hop_header_field){
            "Retry-After",
            hop_arena_printf(arena, "%" PRIu64, (answer->retry_after_ms + 999) / 1000)};
    respond_with_problem(
        exchange, status, answer->error,
        id.number == 0 ? "" : hop_arena_printf(arena, ",\"id\":\"%s\"", hop_id_format(id).text));
}

void hop_http_answer(hop_http_exchange *exchange, const hop_answer *answer, hop_id id) {
    if (hop_answer_is_failure(answer))
        respond_with_failure(exchange, answer, id);
    else if (exchange->operation->is_one_way)
        respond(exchange, MHD_HTTP_ACCEPTED, HOP_JSON_TYPE,
                hop_arena_printf(&exchange->arena, "{\"id\":\"%s\"}", hop_id_format(id).text));
    else if (answer->kind == HOP_ANSWER(FAULT))
        respond_with_fault(exchange, answer);
    else
        respond_with_value(exchange, answer);
}
