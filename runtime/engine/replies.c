#include "runtime/engine/replies.h"

#include "runtime/base/headers.h"
#include "runtime/base/text.h"

static bool is_open(const hop_queue *queue) {
    return queue != NULL && !hop_queue_record_of(queue)->retired;
}

/* It works on a stopped module too, where an operator may discard a request. */
static hop_queue *find_queue(const hop_directory *directory, const char *name) {
    hop_queue *queue = hop_directory_follow(directory, name);
    return is_open(queue) ? queue : NULL;
}

static hop_bytes with_return(hop_bytes headers, const hop_message *request, const char *type,
                             hop_arena *arena) {
    hop_bytes rest = hop_bytes_of_field(request->headers);
    if (hop_headers_find(rest, HOP_RETURN_TO_HEADER) == NULL)
        return headers;
    for (hop_header_field header; hop_headers_next(&rest, &header);)
        if (hop_text_starts_with(header.name, HOP_RETURN_HEADER))
            headers = hop_headers_with(headers, header, arena);
    return hop_headers_with(headers, (hop_header_field){HOP_RETURN_TYPE_HEADER, type}, arena);
}

static void send(hop_turn *turn, const hop_message *request, const char *kind, const char *type,
                 hop_parcel parcel) {
    const char *correlation =
        hop_headers_find(hop_bytes_of_field(request->headers), HOP_CORRELATION_HEADER);
    if (correlation == NULL)
        correlation = hop_turn_id_of(turn, request);
    parcel.headers = hop_headers_with(
        parcel.headers, (hop_header_field){HOP_CORRELATION_HEADER, correlation}, turn->arena);
    parcel.headers =
        hop_headers_with(parcel.headers, (hop_header_field){HOP_REPLY_HEADER, kind}, turn->arena);
    parcel.headers = with_return(parcel.headers, request, type, turn->arena);
    hop_terms *terms = hop_terms_copy(NULL, turn->arena);
    terms->type = (char *)type;
    parcel.terms = terms;
    parcel.operation = request->operation;

    const char *name = hop_message_terms(request)->reply_to;
    hop_queue *queue = find_queue(&turn->engine->directory, name);
    if (queue == NULL) {
        queue = find_queue(&turn->engine->directory, HOP_SYSTEM_EXCEPTION);
        parcel.is_for_nobody = hop_text_starts_with(name, HOP_TEMPORARY_QUEUE_PREFIX);
    }
    hop_turn_send(turn, queue, &parcel);
}

void hop_reply_with_answer(hop_turn *turn, const hop_message *request, const hop_answer *answer) {
    hop_trace trace =
        hop_trace_of(hop_message_id_of(request), hop_bytes_of_field(request->headers));
    hop_parcel parcel = {.payload = hop_bytes_of_field(answer->payload),
                         .headers = hop_trace_put((hop_bytes){0}, trace, turn->arena)};
    if (answer->kind == HOP_ANSWER(DONE)) {
        send(turn, request, "answer", request->reply_type, parcel);
    } else if (answer->kind == HOP_ANSWER(FAULT)) {
        send(turn, request, "fault", answer->fault_type, parcel);
    } else {
        parcel.headers = hop_headers_with_error(parcel.headers, answer->error, turn->arena);
        send(turn, request, "error", "", parcel);
    }
}

void hop_reply_with_report(hop_turn *turn, const hop_message *message, hop_bytes headers) {
    hop_parcel parcel = {.payload = hop_message_payload(turn->transaction, message),
                         .headers = headers};
    send(turn, message, "report", hop_message_terms(message)->type, parcel);
}
