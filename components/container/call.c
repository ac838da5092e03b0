/* Calls through a reference: a function call, or a send that commits with the unit of work. */
#include "components/container/unit.h"
#include "runtime/base/quantity.h"
#include "runtime/base/sized.h"
#include "runtime/base/text.h"
#include "runtime/schema/payload.h"

typedef struct {
    hop_ctx *ctx;
    const hop_operation *operation;
    const ProtobufCMessage *input;
    const hop_send_options *options;
    void **answer;
} call;

hop_status hop_invoke(hop_ctx *ctx, const ProtobufCMessage *input) {
    hop_progress *progress = ctx->unit->container->options.progress;
    progress->path[ctx->depth - 1] = ctx->component->index;
    progress->depth = ctx->depth;
    hop_status status = ctx->operation->invoke(ctx->component->implementation.service, ctx, input);
    progress->depth = ctx->depth - 1;
    return hop_judge(ctx, status);
}

static hop_status call_directly(const call *request, hop_hosted_component *target) {
    hop_ctx *caller = request->ctx;
    if (caller->depth == HOP_MAX_CALL_DEPTH)
        return hop_raise(
            caller, TWOHOP__REASON__EXCEPTION,
            "synchronous calls are nested past the depth limit of %d. Is there a cycle?",
            HOP_MAX_CALL_DEPTH);
    if (target->plan->is_isolated && target != caller->unit->entry)
        return hop_raise(caller, TWOHOP__REASON__REJECTED,
                         "\"%s\" is isolated, so it cannot run in this worker. Queue the call",
                         target->plan->name);
    if (!hop_ensure_open(caller->unit, target)) {
        caller->exception = caller->unit->open_failure;
        return HOP_EXCEPTION;
    }
    hop_ctx callee = {.unit = caller->unit,
                      .component = target,
                      .operation = request->operation,
                      .caller = caller,
                      .depth = caller->depth + 1};
    hop_status status = hop_invoke(&callee, request->input);
    if (status == HOP_EXCEPTION)
        caller->exception = callee.exception;
    else if (status == HOP_FAULT)
        caller->fault = callee.fault;
    else if (request->answer != NULL)
        *request->answer = callee.answer;
    return status;
}

static bool check_send(const hop_unit *unit, size_t size, uint64_t delay_ms, hop_error *error) {
    uint64_t max_message_size = unit->container->options.plan->max_message_size;
    if (size > max_message_size)
        return hop_error_set(error, HOP_INVALID, "%zu bytes are past the max_message_size of %s",
                             size, hop_format_size(max_message_size).text);
    if (unit->sends_size + size > HOP_MAX_UNIT_SENDS_SIZE)
        return hop_error_set(error, HOP_INVALID, "the sends of one unit of work are limited to %s",
                             hop_format_size(HOP_MAX_UNIT_SENDS_SIZE).text);
    if (delay_ms > HOP_MAX_DURATION_MS)
        return hop_error_set(error, HOP_INVALID, "the delay is past the limit of 100 years");
    return true;
}

/* A payload that its target could not decode is the sender's mistake, so it is caught here. */
static bool pack_send(const call *request, Twohop__Worker__Send *send, hop_error *error) {
    hop_unit *unit = request->ctx->unit;
    hop_send_options options;
    hop_read_sized(&options, sizeof options, request->options);
    if (!check_send(unit, protobuf_c_message_get_packed_size(request->input), options.delay_ms,
                    error))
        return false;
    hop_bytes payload = hop_arena_pack(unit->arena, request->input);
    send->operation = (char *)request->operation->name;
    send->payload = hop_field_of_bytes(payload);
    send->delay_ms = options.delay_ms;
    return hop_payload_check(request->operation->input, payload, error);
}

static hop_status queue_send(const call *request, const hop_hosted_component *target) {
    hop_unit *unit = request->ctx->unit;
    Twohop__Worker__Send *send = hop_arena_message(unit->arena, &twohop__worker__send__descriptor);
    send->target = target->index;
    hop_error error;
    if (!pack_send(request, send, &error))
        return hop_raise(request->ctx, TWOHOP__REASON__REJECTED, "cannot send %s to \"%s\": %s",
                         request->operation->name, target->plan->name, error.text);
    HOP_PUSH(unit->arena, unit->sends, unit->send_count, send);
    unit->sends_size += send->payload.len + strlen(send->operation) + HOP_SEND_OVERHEAD;
    return HOP_OK;
}

/* The name serves for a reference that is defined in a header, and so in each file anew. */
static const hop_wired_reference *find_wires(const hop_hosted_component *component,
                                             const hop_reference *reference) {
    for (size_t index = 0; index < component->reference_count; index++) {
        const hop_reference *declared = component->references[index].reference;
        if (declared == reference || (declared->service == reference->service &&
                                      hop_text_equals(declared->name, reference->name)))
            return &component->references[index];
    }
    return NULL;
}

static hop_status call_targets(const call *request, const hop_reference *reference,
                               hop_call_style style) {
    hop_ctx *ctx = request->ctx;
    const hop_wired_reference *wired = find_wires(ctx->component, reference);
    if (wired == NULL)
        return hop_raise(ctx, TWOHOP__REASON__REJECTED,
                         "reference \"%s\" is not declared. Add it to the .references of "
                         "HOP_COMPONENT(%s)",
                         reference->name, ctx->component->implementation.name);
    if (ctx->operation == NULL)
        return hop_raise(ctx, TWOHOP__REASON__REJECTED,
                         "open called reference \"%s\", which only a handler can", reference->name);
    if (request->input == NULL || request->input->descriptor != request->operation->input)
        return hop_raise(ctx, TWOHOP__REASON__REJECTED,
                         "%s of reference \"%s\" was not given a %s. Start one with its INIT macro",
                         request->operation->name, reference->name,
                         request->operation->input->name);

    for (size_t index = 0; index < wired->wire_count; index++) {
        const Twohop__Worker__Plan__Wire *wire = wired->wires[index];
        hop_hosted_component *target = &ctx->unit->container->components[wire->target];
        bool is_async = style == HOP_CALL_AS_WIRED ? wire->is_async : style == HOP_CALL_ASYNC;
        HOP_TRY(is_async ? queue_send(request, target) : call_directly(request, target));
    }
    return HOP_OK;
}

hop_status hop_call(hop_ctx *ctx, const hop_reference *reference, size_t operation,
                    hop_call_style style, const void *input, const hop_send_options *options,
                    void **answer) {
    hop_unit *unit = ctx->unit;
    size_t earlier_send_count = unit->send_count;
    size_t earlier_sends_size = unit->sends_size;
    call request = {ctx, reference->service->operations[operation], input, options, answer};
    hop_status status = call_targets(&request, reference, style);

    /* The caller may go on, but then without anything that the failed call sent. */
    if (status == HOP_EXCEPTION) {
        unit->send_count = earlier_send_count;
        unit->sends_size = earlier_sends_size;
    }
    ctx->caught_fault = status == HOP_FAULT ? ctx->fault : NULL;
    ctx->caught_exception = status == HOP_EXCEPTION ? ctx->exception : NULL;
    return status;
}
