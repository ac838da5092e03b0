/* Answers that cross the edge of a worker, in either direction. */
#include "components/container/unit.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"
#include "runtime/schema/payload.h"

Twohop__Reason hop_reason_of_answer(const hop_answer *answer) {
    if (answer->kind == HOP_ANSWER(REJECTED) || answer->kind == HOP_ANSWER(REFUSED))
        return TWOHOP__REASON__REJECTED;
    return answer->kind == HOP_ANSWER(TIMEOUT) ? TWOHOP__REASON__TIMEOUT
                                               : TWOHOP__REASON__EXCEPTION;
}

hop_status hop_raise_answer(hop_ctx *ctx, const hop_hosted_component *origin,
                            const hop_answer *answer) {
    hop_ctx beyond = {.unit = ctx->unit,
                      .component = (hop_hosted_component *)origin,
                      .caller = ctx,
                      .depth = ctx->depth + 1};
    hop_ctx *place = origin != NULL && ctx->depth < HOP_MAX_CALL_DEPTH ? &beyond : ctx;
    hop_raise(place, hop_reason_of_answer(answer), "%s", answer->error);
    ctx->exception = place->exception;
    ctx->exception->is_unavailable = answer->kind == HOP_ANSWER(UNAVAILABLE);
    ctx->exception->retry_after_ms = hop_min(answer->retry_after_ms, HOP_MAX_RETRY_AFTER_MS);
    return HOP_EXCEPTION;
}

static const ProtobufCMessageDescriptor *find_fault(const hop_operation *operation,
                                                    const char *name) {
    const ProtobufCMessageDescriptor *const *fault = operation->faults;
    while (*fault != NULL && !hop_text_equals((*fault)->name, name))
        fault++;
    return *fault;
}

hop_status hop_take_answer(hop_ctx *ctx, const hop_operation *operation,
                           const hop_hosted_component *origin, const hop_answer *answer,
                           void **output) {
    if (hop_answer_is_failure(answer))
        return hop_raise_answer(ctx, origin, answer);
    bool is_fault = answer->kind == HOP_ANSWER(FAULT);
    if (!is_fault && operation->output == NULL)
        return HOP_OK;
    const ProtobufCMessageDescriptor *type =
        is_fault ? find_fault(operation, answer->fault_type) : operation->output;
    if (type == NULL)
        return hop_raise(ctx, TWOHOP__REASON__REJECTED, "fault %s, which %s does not declare",
                         answer->fault_type, operation->name);

    hop_bytes payload = hop_bytes_of_field(answer->payload);
    hop_error error = {.text = "it is not of its type"};
    ProtobufCMessage *message = hop_payload_check(type, payload, &error)
                                    ? hop_arena_unpack(ctx->unit->arena, type, payload)
                                    : NULL;
    if (message == NULL)
        return hop_raise(ctx, TWOHOP__REASON__REJECTED, "the answer to %s does not decode: %s",
                         operation->name, error.text);
    if (is_fault)
        ctx->fault = message;
    else if (output != NULL)
        *output = message;
    return is_fault ? HOP_FAULT : HOP_OK;
}

hop_answer *hop_pack_answer(hop_ctx *ctx, hop_status status) {
    hop_answer *answer = hop_answer_new(ctx->unit->arena);
    const ProtobufCMessage *message = status == HOP_FAULT ? ctx->fault : ctx->answer;
    if (message == NULL)
        return answer;
    if (status == HOP_FAULT) {
        answer->kind = HOP_ANSWER(FAULT);
        answer->fault_type = (char *)message->descriptor->name;
    }
    answer->payload = hop_field_of_bytes(hop_arena_pack(ctx->unit->arena, message));
    uint64_t max_message_size = ctx->unit->container->options.plan->max_message_size;
    if (answer->payload.len <= max_message_size &&
        ctx->unit->sends_size + answer->payload.len <= HOP_MAX_UNIT_SENDS_SIZE)
        return answer;
    hop_raise(ctx, TWOHOP__REASON__REJECTED,
              "an answer of %zu bytes is past the max_message_size of %s, or with the unit's sends "
              "past %s",
              answer->payload.len, hop_format_size(max_message_size).text,
              hop_format_size(HOP_MAX_UNIT_SENDS_SIZE).text);
    return NULL;
}
