/* A call as a message. */
#include "components/container/send_options.h"
#include "components/container/unit.h"
#include "runtime/base/headers.h"
#include "runtime/base/quantity.h"
#include "runtime/base/sized.h"
#include "runtime/base/text.h"
#include "runtime/schema/payload.h"

static bool check_send(const hop_unit *unit, size_t size, const hop_send_options *options,
                       hop_error *error) {
    uint64_t max_message_size = unit->container->options.plan->max_message_size;
    if (size > max_message_size)
        return hop_error_set(error, HOP_INVALID, "%zu bytes are past the max_message_size of %s",
                             size, hop_format_size(max_message_size).text);
    if (unit->sends_size + size > HOP_MAX_UNIT_SENDS_SIZE)
        return hop_error_set(error, HOP_INVALID, "the sends of one unit of work are limited to %s",
                             hop_format_size(HOP_MAX_UNIT_SENDS_SIZE).text);
    return options->idempotency_key == NULL ||
           hop_error_set(error, HOP_INVALID,
                         "only hop_client_call takes an idempotency_key. A handler's send takes "
                         "effect once without");
}

static bool is_destination(const Twohop__Worker__Plan *plan, const char *name) {
    for (size_t index = 0; index < plan->n_destinations; index++)
        if (hop_text_equals(plan->destinations[index]->name, name))
            return true;
    return hop_text_starts_with(name, HOP_TEMPORARY_QUEUE_PREFIX);
}

static bool check_terms(const hop_outgoing *call, const hop_terms *terms, hop_error *error) {
    if (terms == NULL)
        return true;
    if (call->operation->output != NULL && (terms->best_effort || terms->discard))
        return hop_error_set(
            error, HOP_INVALID,
            "its callback waits for an answer, so it cannot be best_effort or discard");
    return *terms->reply_to == '\0' ||
           is_destination(call->ctx->unit->container->options.plan, terms->reply_to) ||
           hop_error_set(error, HOP_INVALID, "reply_to is %s, which the descriptor does not have",
                         terms->reply_to);
}

bool hop_propagate_headers(const hop_unit *unit, hop_bytes *headers, hop_error *error) {
    const Twohop__Worker__Plan *plan = unit->container->options.plan;
    hop_bytes received = unit->delivery->headers;
    for (size_t index = 0; received.size > 0 && index < plan->n_propagated_headers; index++) {
        const char *name = plan->propagated_headers[index];
        hop_header_field header = {name, hop_headers_find(received, name)};
        if (header.value != NULL && hop_headers_find(*headers, name) == NULL &&
            !hop_headers_add(headers, header, unit->arena, error))
            return false;
    }
    return true;
}

/* A payload that its target could not decode is the sender's mistake, so it is caught here. */
static bool fill_send(const hop_outgoing *call, Twohop__Worker__Send *send, hop_error *error) {
    hop_unit *unit = call->ctx->unit;
    hop_send_options options;
    hop_read_sized(&options, sizeof options, call->options);
    hop_bytes headers = {0};
    if (!check_send(unit, protobuf_c_message_get_packed_size(call->input), &options, error) ||
        !hop_read_send_options(&options, unit->arena, &headers, &send->terms, error) ||
        !check_terms(call, send->terms, error) || !hop_propagate_headers(unit, &headers, error) ||
        (options.name != NULL && !hop_check_timer(call, options.name, error)))
        return false;
    hop_bytes payload = hop_arena_pack(unit->arena, call->input);
    send->target = call->target->index;
    send->operation = (char *)call->operation->name;
    send->payload = hop_field_of_bytes(payload);
    send->headers = hop_field_of_bytes(hop_continue_trace(call->ctx, headers));
    send->delay_ms = options.delay_ms;
    if (options.name != NULL)
        send->name = hop_arena_text(unit->arena, hop_bytes_of_text(options.name));
    if (send->terms != NULL)
        send->terms->reply_to =
            hop_arena_text(unit->arena, hop_bytes_of_text(send->terms->reply_to));
    return hop_payload_check(call->operation->input, payload, error);
}

Twohop__Worker__Send *hop_pack_send(const hop_outgoing *call) {
    Twohop__Worker__Send *send =
        hop_arena_message(call->ctx->unit->arena, &twohop__worker__send__descriptor);
    hop_error error;
    if (fill_send(call, send, &error))
        return send;
    hop_raise(call->ctx, TWOHOP__REASON__REJECTED, "cannot send %s to \"%s\": %s",
              call->operation->name, call->target->plan->name, error.text);
    return NULL;
}

hop_status hop_queue_send(const hop_outgoing *call, Twohop__Worker__Send *send) {
    if (call->wire->delivers_at_call)
        return hop_deliver_at_call(call, send);
    hop_unit *unit = call->ctx->unit;
    HOP_PUSH(unit->arena, unit->sends, unit->send_count, send);
    unit->sends_size += send->payload.len + send->headers.len + strlen(send->operation) +
                        strlen(send->name) + HOP_SEND_OVERHEAD;
    if (send->callback != NULL)
        unit->sends_size += protobuf_c_message_get_packed_size(&send->callback->base);
    if (send->terms != NULL)
        unit->sends_size += protobuf_c_message_get_packed_size(&send->terms->base);
    return HOP_OK;
}
