/* A call whose answer comes later, as a message of its own, and the running of that message. */
#include "components/container/unit.h"
#include "runtime/base/quantity.h"
#include "runtime/base/sized.h"
#include "runtime/base/text.h"
#include "runtime/schema/payload.h"

static const hop_operation *operation_of(const hop_callback *callback) {
    return callback->reference->service->operations[callback->operation];
}

/* Returns NULL with an exception if the component has none for that call. */
static const hop_callback *find_callback(hop_ctx *ctx, const Twohop__Callback *wanted,
                                         Twohop__Reason otherwise) {
    const hop_component *implementation = &ctx->component->implementation;
    for (const hop_callback *const *each = implementation->callbacks; each != NULL && *each != NULL;
         each++)
        if (hop_text_equals((*each)->reference->name, wanted->reference) &&
            hop_text_equals(operation_of(*each)->name, wanted->operation))
            return *each;
    hop_raise(ctx, otherwise,
              "%s of reference \"%s\" has no callback. Add one to the .callbacks of "
              "HOP_COMPONENT(%s)",
              wanted->operation, wanted->reference, implementation->name);
    return NULL;
}

static hop_status attach_context(hop_ctx *ctx, const ProtobufCMessage *context,
                                 Twohop__Callback *callback) {
    if (context->descriptor == NULL)
        return hop_raise(ctx, TWOHOP__REASON__REJECTED,
                         "the context is no message. Start it with its INIT macro");
    hop_bytes packed = hop_arena_pack(ctx->unit->arena, context);
    if (packed.size > HOP_MAX_CONTEXT_SIZE)
        return hop_raise(ctx, TWOHOP__REASON__REJECTED,
                         "a context of %zu bytes is past the limit of %s", packed.size,
                         hop_format_size(HOP_MAX_CONTEXT_SIZE).text);
    hop_error error;
    if (!hop_payload_check(context->descriptor, packed, &error))
        return hop_raise(ctx, TWOHOP__REASON__REJECTED, "the context is malformed: %s", error.text);
    callback->context_type = (char *)context->descriptor->name;
    callback->context = hop_field_of_bytes(packed);
    return HOP_OK;
}

hop_status hop_call_with_callback(const hop_outgoing *call) {
    hop_ctx *ctx = call->ctx;
    Twohop__Callback *callback = hop_arena_message(ctx->unit->arena, &twohop__callback__descriptor);
    callback->caller = ctx->component->index;
    callback->reference = (char *)call->reference->name;
    callback->operation = (char *)call->operation->name;
    callback->answer_type = (char *)call->operation->output->name;
    if (find_callback(ctx, callback, TWOHOP__REASON__REJECTED) == NULL)
        return HOP_EXCEPTION;
    hop_send_options options;
    hop_read_sized(&options, sizeof options, call->options);
    if (options.context != NULL)
        HOP_TRY(attach_context(ctx, options.context, callback));

    Twohop__Worker__Send *send = hop_pack_send(call);
    if (send == NULL)
        return HOP_EXCEPTION;
    send->callback = callback;
    return hop_queue_send(call, send);
}

hop_status hop_run_callback(hop_ctx *ctx) {
    hop_unit *unit = ctx->unit;
    unit->callback =
        hop_arena_unpack(unit->arena, &twohop__callback__descriptor, unit->delivery->callback);
    const hop_callback *callback = find_callback(ctx, unit->callback, TWOHOP__REASON__SELECTOR);
    if (callback == NULL)
        return HOP_EXCEPTION;
    hop_answer *answer = unit->callback->answer;
    answer->payload = hop_field_of_bytes(unit->delivery->payload);
    void *output = NULL;
    hop_status status = hop_take_answer(ctx, operation_of(callback), NULL, answer, &output);
    if (status == HOP_EXCEPTION && !hop_answer_is_failure(answer))
        return status; /* It does not decode, which is no news for the handler. */

    /* To the rest of the container a callback is a one-way operation. */
    hop_operation *operation = HOP_NEW(unit->arena, hop_operation);
    operation->name = hop_arena_printf(unit->arena, "the callback %s", unit->delivery->operation);
    ctx->operation = operation;
    hop_visit visit = {.ctx = ctx,
                       .operation = unit->delivery->operation,
                       .input = status == HOP_FAULT ? ctx->fault : output};
    hop_enter(unit, ctx->component, ctx->depth);
    hop_visit_begin(&visit);
    status = callback->invoke(callback, ctx, hop_note_caught(ctx, status), output);
    status = hop_judge(ctx, status);
    hop_visit_end(&visit, status);
    hop_leave(unit, ctx->depth);
    return status;
}

void *hop_context(const hop_ctx *ctx, const ProtobufCMessageDescriptor *type) {
    const Twohop__Callback *callback = ctx->unit->callback;
    if (callback == NULL || !hop_text_equals(callback->context_type, type->name))
        return NULL;
    return hop_arena_unpack(ctx->unit->arena, type, hop_bytes_of_field(callback->context));
}
