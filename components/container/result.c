/* How a handler ends: with an answer, a fault or a system exception. */
#include "components/container/message_text.h"
#include "components/container/unit.h"
#include "runtime/base/text.h"
#include "runtime/schema/payload.h"

HOP_PRINTF(3, 0)
static hop_status raise_exception(hop_ctx *ctx, Twohop__Reason reason, const char *format,
                                  va_list arguments) {
    hop_arena *arena = ctx->unit->arena;
    hop_exception *exception = hop_arena_message(arena, &twohop__worker__failure__descriptor);
    exception->reason = reason;
    /* Repairing also ends the text with a NUL, which hop_caught_error relies on. */
    const char *text = hop_text_keep(arena, hop_arena_vprintf(arena, format, arguments));
    exception->error = hop_field_of_bytes(hop_bytes_of_text(text));
    exception->cause = hop_field_of_bytes(hop_bytes_of_text(hop_text_keep(arena, format)));
    exception->n_path = ctx->depth;
    exception->path = HOP_NEW_ARRAY(arena, uint32_t, ctx->depth);
    for (const hop_ctx *frame = ctx; frame != NULL; frame = frame->caller)
        exception->path[frame->depth - 1] = frame->component->index;
    ctx->exception = exception;
    return HOP_EXCEPTION;
}

hop_status hop_raise(hop_ctx *ctx, Twohop__Reason reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    hop_status status = raise_exception(ctx, reason, format, arguments);
    va_end(arguments);
    return status;
}

hop_status hop_fail(hop_ctx *ctx, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    hop_status status = raise_exception(ctx, TWOHOP__REASON__EXCEPTION, format, arguments);
    va_end(arguments);
    return status;
}

hop_status hop_reject(hop_ctx *ctx, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    hop_status status = raise_exception(ctx, TWOHOP__REASON__REJECTED, format, arguments);
    va_end(arguments);
    return status;
}

hop_status hop_unavailable(hop_ctx *ctx, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    hop_status status = raise_exception(ctx, TWOHOP__REASON__EXCEPTION, format, arguments);
    va_end(arguments);
    ctx->exception->is_unavailable = true;
    return status;
}

hop_status hop_abort(hop_ctx *ctx, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    hop_status status = raise_exception(ctx, TWOHOP__REASON__REJECTED, format, arguments);
    va_end(arguments);
    ctx->exception->aborts = hop_is_instance(ctx);
    return status;
}

/* Returns a copy that has passed the same check as a payload, or NULL with an exception. */
static ProtobufCMessage *copy_result(hop_ctx *ctx, const ProtobufCMessage *message,
                                     const char *what) {
    if (message == NULL || message->descriptor == NULL) {
        hop_raise(ctx, TWOHOP__REASON__REJECTED,
                  "the %s is no message. Start it with its INIT macro", what);
        return NULL;
    }
    hop_bytes packed = hop_arena_pack(ctx->unit->arena, message);
    hop_error error;
    if (hop_payload_check(message->descriptor, packed, &error))
        return hop_arena_unpack(ctx->unit->arena, message->descriptor, packed);
    hop_raise(ctx, TWOHOP__REASON__REJECTED, "the %s is malformed: %s", what, error.text);
    return NULL;
}

hop_status hop_fault(hop_ctx *ctx, const ProtobufCMessage *fault) {
    ctx->fault = copy_result(ctx, fault, "fault");
    return ctx->fault == NULL ? HOP_EXCEPTION : HOP_FAULT;
}

hop_status hop_reply(hop_ctx *ctx, const void *answer) {
    ProtobufCMessage *copy = copy_result(ctx, answer, "answer");
    if (copy == NULL)
        return HOP_EXCEPTION;
    if (ctx->operation == NULL || ctx->operation->output != copy->descriptor)
        return hop_raise(ctx, TWOHOP__REASON__REJECTED,
                         "a %s is not this handler's answer. Use the _reply function of its own "
                         "operation",
                         copy->descriptor->name);
    ctx->answer = copy;
    return HOP_OK;
}

static const char *text_of_fault(const hop_ctx *ctx, const ProtobufCMessage *fault) {
    return hop_message_text(fault, ctx->unit->container->options.plan, ctx->unit->arena);
}

static const char *name_of(const hop_ctx *ctx) {
    return ctx->operation == NULL ? "open" : ctx->operation->name;
}

/* Only an operation with an answer has anyone to tell of a fault. */
static bool is_declared(const hop_operation *operation, const ProtobufCMessage *fault) {
    if (operation == NULL || operation->output == NULL)
        return false;
    for (size_t index = 0; operation->faults[index] != NULL; index++)
        if (operation->faults[index] == fault->descriptor)
            return true;
    return false;
}

hop_status hop_judge(hop_ctx *ctx, hop_status status) {
    bool owes_answer = ctx->operation != NULL && ctx->operation->output != NULL;
    if (status == HOP_OK && owes_answer && ctx->answer == NULL)
        return hop_raise(ctx, TWOHOP__REASON__REJECTED,
                         "%s returned no answer. End its handler with its _reply function",
                         name_of(ctx));
    if (status == HOP_FAULT && ctx->fault != NULL && !is_declared(ctx->operation, ctx->fault))
        return hop_raise(ctx, TWOHOP__REASON__REJECTED, "fault %s, which %s does not declare",
                         text_of_fault(ctx, ctx->fault), name_of(ctx));
    if (status == HOP_OK || (status == HOP_FAULT && ctx->fault != NULL) ||
        (status == HOP_EXCEPTION && ctx->exception != NULL))
        return status;
    return hop_raise(ctx, TWOHOP__REASON__EXCEPTION,
                     "%s returned status %d with no cause. Return what hop_fail, hop_reject or "
                     "hop_fault gives",
                     name_of(ctx), (int)status);
}

hop_status hop_note_caught(hop_ctx *ctx, hop_status status) {
    ctx->caught_fault = status == HOP_FAULT ? ctx->fault : NULL;
    ctx->caught_exception = status == HOP_EXCEPTION ? ctx->exception : NULL;
    return status;
}

void *hop_caught_fault(const hop_ctx *ctx, const ProtobufCMessageDescriptor *type) {
    ProtobufCMessage *fault = ctx->caught_fault;
    return fault != NULL && fault->descriptor == type ? fault : NULL;
}

const char *hop_caught_error(const hop_ctx *ctx) {
    if (ctx->caught_fault != NULL)
        return text_of_fault(ctx, ctx->caught_fault);
    return ctx->caught_exception == NULL ? NULL : (const char *)ctx->caught_exception->error.data;
}
