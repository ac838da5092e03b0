/* Calls through a reference: which way each one takes, and the way that is a function call. */
#include "components/container/unit.h"
#include "runtime/base/text.h"

/* A synchronous call is mostly the entries and exits of these functions, unless they are one. */
#define INLINED __attribute__((always_inline)) inline

static INLINED hop_status run_handler(hop_ctx *ctx, const ProtobufCMessage *input) {
    const hop_container_options *options = &ctx->unit->container->options;
    if (options->run_handler != NULL)
        return hop_judge(ctx, options->run_handler(options->self, ctx, input));
    const hop_handlers *handlers = ctx->component->implementation.service;
    return hop_judge(ctx, ctx->operation->invoke(handlers, ctx, input));
}

static hop_status watch_handler(hop_ctx *ctx, const ProtobufCMessage *input) {
    hop_visit visit = {.ctx = ctx, .operation = ctx->operation->name, .input = input};
    hop_visit_begin(&visit);
    hop_status status = run_handler(ctx, input);
    hop_visit_end(&visit, status);
    return status;
}

/* Even an idle visit would double what a synchronous call costs. */
static INLINED hop_status invoke(hop_ctx *ctx, const ProtobufCMessage *input) {
    bool is_watched = hop_unit_is_watched(ctx->unit);
    hop_enter(ctx->unit, ctx->component, ctx->depth);
    hop_status status = is_watched ? watch_handler(ctx, input) : run_handler(ctx, input);
    hop_leave(ctx->unit, ctx->depth);
    return status;
}

hop_status hop_invoke(hop_ctx *ctx, const ProtobufCMessage *input) {
    return invoke(ctx, input);
}

static INLINED hop_status call_directly(const hop_outgoing *call) {
    hop_ctx *caller = call->ctx;
    hop_hosted_component *target = call->target;
    if (caller->depth == HOP_MAX_CALL_DEPTH)
        return hop_raise(
            caller, TWOHOP__REASON__EXCEPTION,
            "synchronous calls are nested past the depth limit of %d. Is there a cycle?",
            HOP_MAX_CALL_DEPTH);
    if (target->plan->only_holds)
        return hop_raise(
            caller, TWOHOP__REASON__REJECTED,
            "\"%s\" is a queue or a topic, so it cannot be called directly. Queue the call",
            target->plan->name);
    if (target->plan->keeps_order)
        return hop_raise(caller, TWOHOP__REASON__REJECTED,
                         "\"%s\" keeps order, so it cannot be called directly. Queue the call",
                         target->plan->name);
    if (target->plan->import != NULL)
        return hop_call_import(call);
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
                      .operation = call->operation,
                      .caller = caller,
                      .depth = caller->depth + 1};
    hop_status status = invoke(&callee, call->input);
    if (status == HOP_EXCEPTION)
        caller->exception = callee.exception;
    else if (status == HOP_FAULT)
        caller->fault = callee.fault;
    else if (call->answer != NULL)
        *call->answer = callee.answer;
    return status;
}

hop_status hop_call_directly(const hop_outgoing *call) {
    return call_directly(call);
}

static INLINED hop_status call_along_wire(const hop_outgoing *call, hop_call_style style) {
    bool is_one_way = call->operation->output == NULL;
    bool is_wired_async = is_one_way ? call->wire->queues_one_way : call->wire->queues_two_way;
    if (style == HOP_CALL_SYNC || (style == HOP_CALL_AS_WIRED && !is_wired_async))
        return call_directly(call);
    if (style == HOP_CALL_WITH_CALLBACK)
        return hop_call_with_callback(call);
    if (!is_one_way)
        return hop_request_and_wait(call);
    Twohop__Worker__Send *send = hop_pack_send(call);
    return send == NULL ? HOP_EXCEPTION : hop_queue_send(call, send);
}

/* The name serves for a reference that is defined in a header, and so in each file anew. */
static INLINED const hop_wired_reference *find_wires(const hop_hosted_component *component,
                                                     const hop_reference *reference) {
    for (size_t index = 0; index < component->reference_count; index++) {
        const hop_reference *declared = component->references[index].reference;
        if (declared == reference || (declared->service == reference->service &&
                                      hop_text_equals(declared->name, reference->name)))
            return &component->references[index];
    }
    return NULL;
}

/* Returns the wires, or NULL with an exception. */
static INLINED const hop_wired_reference *check_call(const hop_outgoing *call) {
    hop_ctx *ctx = call->ctx;
    const char *name = call->reference->name;
    const hop_wired_reference *wired = find_wires(ctx->component, call->reference);
    if (wired == NULL)
        hop_raise(ctx, TWOHOP__REASON__REJECTED,
                  "reference \"%s\" is not declared. Add it to the .references of "
                  "HOP_COMPONENT(%s)",
                  name, ctx->component->implementation.name);
    else if (ctx->operation == NULL)
        hop_raise(ctx, TWOHOP__REASON__REJECTED,
                  "open called reference \"%s\", which only a handler can", name);
    else if (call->input == NULL || call->input->descriptor != call->operation->input)
        hop_raise(ctx, TWOHOP__REASON__REJECTED,
                  "%s of reference \"%s\" was not given a %s. Start one with its INIT macro",
                  call->operation->name, name, call->operation->input->name);
    else
        return wired;
    return NULL;
}

static void choose_wire(hop_outgoing *call, const Twohop__Worker__Plan__Wire *wire) {
    call->wire = wire;
    call->target = &call->ctx->unit->container->components[wire->target];
}

static hop_status call_targets(hop_outgoing *call, hop_call_style style) {
    const hop_wired_reference *wired = check_call(call);
    if (wired == NULL)
        return HOP_EXCEPTION;
    for (size_t index = 0; index < wired->wire_count; index++) {
        choose_wire(call, wired->wires[index]);
        HOP_TRY(call_along_wire(call, style));
    }
    return HOP_OK;
}

hop_status hop_call(hop_ctx *ctx, const hop_reference *reference, size_t operation,
                    hop_call_style style, const void *input, const hop_send_options *options,
                    void **answer) {
    hop_unit *unit = ctx->unit;
    size_t earlier_send_count = unit->send_count;
    size_t earlier_sends_size = unit->sends_size;
    hop_outgoing call = {.ctx = ctx,
                         .reference = reference,
                         .operation = reference->service->operations[operation],
                         .input = input,
                         .options = options,
                         .answer = answer};
    hop_status status = call_targets(&call, style);
    if (unit->enlistments != NULL)
        status = hop_enlistments_end_call(ctx, status);

    /* The caller may go on, but then without anything that the failed call sent. */
    if (status == HOP_EXCEPTION) {
        unit->send_count = earlier_send_count;
        unit->sends_size = earlier_sends_size;
    }
    return hop_note_caught(ctx, status);
}

hop_status hop_defer(hop_ctx *ctx, const hop_reference *reference, size_t operation,
                     const void *input, hop_ticket *ticket) {
    *ticket = (hop_ticket){0};
    hop_outgoing call = {.ctx = ctx,
                         .reference = reference,
                         .operation = reference->service->operations[operation],
                         .input = input};
    const hop_wired_reference *wired = check_call(&call);
    if (wired == NULL)
        return hop_note_caught(ctx, HOP_EXCEPTION);
    choose_wire(&call, wired->wires[0]); /* A two-way reference has only one. */
    return hop_note_caught(ctx, hop_request_later(&call, ticket));
}
