/* What an API's response means: an answer, a fault, or a failure of one kind or another. */
#include "bindings/http/import.h"
#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/schema/payload.h"
#include "runtime/schema/service.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>

#define EXCERPT_SIZE 300
#define SHORTEST_SECRET 8

static hop_bytes content_of(const hop_api_call *call) {
    hop_bytes body = hop_text_skip_mark(hop_buffer_bytes(&call->body));
    while (body.size > 0 && isspace(body.data[0]))
        body = hop_bytes_after(body, 1);
    return body;
}

/* An API may answer with a bare list, which a message with one list for its only field can take. */
static hop_bytes wrap_list(const hop_type *type, hop_bytes json, hop_arena *arena) {
    const ProtobufCMessageDescriptor *layout = hop_type_layout(type);
    if (json.data[0] != '[' || layout->n_fields != 1 ||
        hop_text_starts_with(layout->name, "google.protobuf."))
        return json;
    return hop_bytes_of_text(hop_arena_printf(arena, "{\"%s\":%s}", layout->fields[0].name,
                                              hop_arena_text(arena, json)));
}

static bool read_message(const hop_api_call *call, const hop_type *type, hop_bytes json,
                         hop_answer *answer, hop_error *error) {
    hop_bytes payload = {0};
    if (json.size > 0 && hop_type_layout(type)->n_fields > 0 &&
        !hop_type_from_foreign_json(type, wrap_list(type, json, call->arena), call->arena, &payload,
                                    error))
        return false;
    answer->payload = hop_field_of_bytes(payload);
    return hop_payload_check(hop_type_layout(type), payload, error);
}

static void blot_out(char *text, const char *secret) {
    size_t length = strlen(secret);
    for (char *found; length >= SHORTEST_SECRET && (found = strstr(text, secret)) != NULL;) {
        memset(found, '*', length);
        text = found + length;
    }
}

/* Each word of a header or the URL may be a secret, which an API may quote back. */
static void blot_out_words(char *text, const char *setting, hop_arena *arena) {
    char *rest = hop_arena_printf(arena, "%s", setting);
    for (const char *word; (word = strsep(&rest, " /?&=:@")) != NULL;)
        blot_out(text, word);
}

static const char *excerpt_of(const hop_api_call *call, hop_bytes whole) {
    const hop_http_mapping *mapping = call->mapping;
    whole.size = hop_min(whole.size, HOP_MAX_ERROR_SIZE);
    char *text = hop_arena_text(call->arena, whole);
    for (size_t index = 0; index < mapping->n_headers; index++)
        blot_out_words(text, mapping->headers[index]->value, call->arena);
    for (size_t index = 0; index < mapping->n_query; index++)
        blot_out_words(text, mapping->query[index]->value, call->arena);
    blot_out_words(text, call->api->url, call->arena);
    if (strchr(mapping->path, '?') != NULL)
        blot_out_words(text, strchr(mapping->path, '?'), call->arena);
    return hop_arena_printf(call->arena, "%s%.*s", *text == '\0' ? "" : ": ", EXCERPT_SIZE, text);
}

static hop_answer *read_value(const hop_api_call *call) {
    hop_answer *answer = hop_answer_new(call->arena);
    hop_error error;
    if (read_message(call, call->operation->output, content_of(call), answer, &error))
        return answer;
    return hop_answer_failure(call->arena, HOP_ANSWER(EXCEPTION),
                              "status %ld came with a wrong body%s", call->status,
                              excerpt_of(call, hop_bytes_of_text(error.text)));
}

/* Another twohop module puts its fault inside a problem. */
static hop_bytes fault_content_of(const hop_api_call *call) {
    hop_bytes content = content_of(call);
    if (!hop_text_starts_with(call->content_type, "application/problem+json"))
        return content;
    json_t *problem = json_loadb((const char *)content.data, content.size, 0, NULL);
    char *fault = json_dumps(json_object_get(problem, "fault"), 0);
    if (fault != NULL)
        content = hop_arena_copy(call->arena, hop_bytes_of_text(fault));
    free(fault);
    json_decref(problem);
    return content;
}

/* The status is the news. A body that does not fit leaves the fault's fields empty. */
static hop_answer *read_fault(const hop_api_call *call, char *type) {
    hop_answer *answer = hop_answer_new(call->arena);
    answer->kind = HOP_ANSWER(FAULT);
    answer->fault_type = type;
    hop_error ignored;
    if (!read_message(call, hop_operation_fault(call->operation, type), fault_content_of(call),
                      answer, &ignored))
        answer->payload = (ProtobufCBinaryData){0};
    return answer;
}

static hop_answer_kind kind_of(long status) {
    if (status == 429 || status == 502 || status == 503 || status == 504)
        return HOP_ANSWER(UNAVAILABLE);
    return status == 408 || status >= 500 ? HOP_ANSWER(EXCEPTION) : HOP_ANSWER(REJECTED);
}

hop_answer *hop_api_answer(const hop_api_call *call) {
    if (call->status / 100 == 2)
        return read_value(call);
    for (size_t index = 0; index < call->mapping->n_faults; index++)
        if (call->mapping->faults[index]->status == call->status)
            return read_fault(call, call->mapping->faults[index]->type);

    hop_answer *answer = hop_answer_failure(call->arena, kind_of(call->status), "status %ld%s",
                                            call->status, excerpt_of(call, content_of(call)));
    answer->retry_after_ms = call->retry_after_ms;
    return answer;
}
