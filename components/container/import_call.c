/* An import as a component: its handler is a binding. */
#include "components/container/unit.h"
#include "runtime/base/headers.h"
#include "runtime/base/id.h"
#include "runtime/base/quantity.h"

static bool open_binding(const hop_container *container, hop_hosted_component *import,
                         hop_error *error) {
    const hop_import_binding *binding =
        container->options.find_binding(import->plan->import, error);
    if (binding != NULL)
        import->self = binding->open(container->options.plan, import->plan->import, error);
    import->binding = import->self == NULL ? NULL : binding;
    return import->binding != NULL;
}

static hop_answer *transmit(const hop_ctx *ctx, hop_import_call call) {
    hop_unit *unit = ctx->unit;
    const hop_container_options *options = &unit->container->options;
    if (options->call_import != NULL)
        return options->call_import(options->self, ctx, &call);
    hop_hosted_component *import = ctx->component;
    hop_error error;
    if (import->binding == NULL && !open_binding(unit->container, import, &error))
        return hop_answer_failure(unit->arena, HOP_ANSWER(UNAVAILABLE), "%s", error.text);
    call.timeout_ms = hop_min(call.timeout_ms, hop_time_to_wait_ms(unit));
    return import->binding->call(import->self, &call, unit->arena);
}

hop_answer *hop_answer_of_import_exception(const hop_exception *exception, hop_arena *arena) {
    hop_answer_kind kind = exception->reason == TWOHOP__REASON__REJECTED ? HOP_ANSWER(REJECTED)
                                                                         : HOP_ANSWER(EXCEPTION);
    return hop_answer_failure(arena, exception->is_unavailable ? HOP_ANSWER(UNAVAILABLE) : kind,
                              "%s", (const char *)exception->error.data);
}

/* Each document is a call of its own, and the last has the answer. */
static hop_answer *transmit_documents(hop_ctx *ctx, hop_import_call call) {
    hop_arena *arena = ctx->unit->arena;
    hop_documents documents = {0};
    if (hop_make_documents(ctx, &call, &documents) != HOP_OK)
        return hop_answer_of_import_exception(ctx->exception, arena);

    const char *key = call.idempotency_key;
    call.media_type = ctx->component->plan->pipeline->media_type;
    hop_answer *answer = hop_answer_new(arena);
    for (size_t index = 0; index < documents.count && answer->kind == HOP_ANSWER(DONE); index++) {
        call.document = documents.items[index];
        if (index > 0)
            call.idempotency_key = hop_arena_printf(arena, "%s-%zu", key, index + 1);
        answer = transmit(ctx, call);
    }
    return answer;
}

static hop_answer *call_binding(const hop_ctx *ctx, hop_hosted_component *import, uint32_t depth,
                                hop_import_call call) {
    hop_unit *unit = ctx->unit;

    call.may_repeat = unit->delivery->id_number < HOP_FIRST_CALL_NUMBER;
    hop_ctx callee = {.unit = unit, .component = import, .caller = ctx, .depth = depth};
    hop_visit visit = {.ctx = &callee, .operation = call.operation, .packed_input = call.payload};
    hop_enter(unit, import, depth);
    hop_visit_begin(&visit);
    call.headers = hop_continue_trace(&callee, call.headers);
    hop_answer *answer = import->plan->pipeline == NULL ? transmit(&callee, call)
                                                        : transmit_documents(&callee, call);
    hop_leave(unit, depth);
    uint64_t max_message_size = unit->container->options.plan->max_message_size;
    if (answer->payload.len > max_message_size)
        answer = hop_answer_failure(unit->arena, HOP_ANSWER(REJECTED),
                                    "the answer is past the max_message_size of %s",
                                    hop_format_size(max_message_size).text);
    if (hop_answer_is_failure(answer))
        answer->error = hop_arena_printf(unit->arena, "%s of import \"%s\": %s", call.operation,
                                         import->plan->name, answer->error);
    hop_visit_end_with(&visit, answer);
    return answer;
}

hop_status hop_call_import(const hop_outgoing *call) {
    hop_ctx *ctx = call->ctx;
    const Twohop__Worker__Send *send = hop_pack_send(call);
    const hop_early_call *early =
        send == NULL ? NULL : hop_note_early_call(call, hop_bytes_of_field(send->payload));
    if (early == NULL)
        return HOP_EXCEPTION;
    hop_import_call outward = {
        .operation = send->operation,
        .payload = hop_bytes_of_field(send->payload),
        .headers = hop_bytes_of_field(send->headers),
        .idempotency_key = hop_key_of_call(ctx, early),
        .timeout_ms = hop_min(call->wire->timeout_ms, call->target->plan->timeout_ms),
    };
    return hop_take_answer(ctx, call->operation, call->target,
                           call_binding(ctx, call->target, ctx->depth + 1, outward), call->answer);
}

/* A request brings its key. Another message's follows its payload, so that one which an operator
 * has edited is a new call. */
hop_status hop_run_import(hop_ctx *ctx, hop_answer **answer) {
    const hop_delivery *delivery = ctx->unit->delivery;
    hop_early_call whole = {.fingerprint = hop_fingerprint(delivery->operation, delivery->payload)};
    const char *key = hop_headers_find(delivery->headers, HOP_REQUEST_KEY_HEADER);
    hop_import_call outward = {
        .operation = delivery->operation,
        .payload = delivery->payload,
        .headers = hop_headers_without(delivery->headers, HOP_REQUEST_KEY_HEADER, ctx->unit->arena),
        .idempotency_key = key != NULL ? key : hop_key_of_call(ctx, &whole),
        .timeout_ms = ctx->component->plan->timeout_ms};
    *answer = call_binding(ctx, ctx->component, ctx->depth, outward);
    return hop_answer_is_failure(*answer) ? hop_raise_answer(ctx, NULL, *answer) : HOP_OK;
}
