/* A pipeline within a unit of work: the calls of an author's stages, and what becomes of the
 * results. */
#include "components/container/unit.h"
#include "runtime/base/quantity.h"

#include <twohop/stage.h>

typedef struct {
    hop_ctx *ctx;
    hop_bytes headers; /* Of each message that is queued. */
    hop_documents *documents;
} passage;

static bool open_library(hop_container *container, hop_error *error) {
    if (container->pipelines_self != NULL)
        return true;
    container->pipelines = container->options.find_pipelines(error);
    if (container->pipelines != NULL)
        container->pipelines_self = container->pipelines->open(container->options.plan, error);
    return container->pipelines_self != NULL;
}

static const hop_part *read_parts(const Twohop__Parts *answer, hop_arena *arena) {
    hop_part *parts = HOP_NEW_ARRAY(arena, hop_part, answer->n_parts);
    for (size_t index = 0; index < answer->n_parts; index++) {
        const Twohop__Part *part = answer->parts[index];
        parts[index] = (hop_part){hop_bytes_of_field(part->content), part->operation, part->type};
    }
    return parts;
}

/* A NUL follows the content, so that a stage can read it as a string. */
static Twohop__Part *make_input(const hop_operation *process, hop_part input, hop_arena *arena) {
    Twohop__Part *part = hop_arena_message(arena, process->input);
    part->content.data = (uint8_t *)hop_arena_text(arena, input.content);
    part->content.len = input.content.size;
    part->operation = (char *)input.operation;
    part->type = (char *)input.type;
    return part;
}

static bool call_stage(void *argument, uint32_t component, hop_part input, const hop_part **parts,
                       size_t *count) {
    hop_ctx *ctx = ((passage *)argument)->ctx;
    hop_hosted_component *stage = &ctx->unit->container->components[component];
    const hop_operation *process = stage->implementation.service->service->operations[0];
    Twohop__Parts *answer = NULL;
    hop_outgoing call = {.ctx = ctx,
                         .operation = process,
                         .input = &make_input(process, input, ctx->unit->arena)->base,
                         .answer = (void **)&answer,
                         .target = stage};
    if (hop_call_directly(&call) != HOP_OK)
        return false;
    *parts = read_parts(answer, ctx->unit->arena);
    *count = answer->n_parts;
    return true;
}

/* No retry can mend a document. An author's stage has said for itself how it has failed. */
static hop_status pass(passage *self, hop_pipeline_run run) {
    hop_ctx *ctx = self->ctx;
    hop_container *container = ctx->unit->container;
    hop_error error;
    if (!open_library(container, &error))
        return hop_unavailable(ctx, "%s", error.text);

    run.pipeline = ctx->component->plan->pipeline;
    run.call = call_stage;
    run.self = self;
    if (container->pipelines->run(container->pipelines_self, &run, &error))
        return HOP_OK;
    return ctx->exception != NULL ? HOP_EXCEPTION : hop_reject(ctx, "stage %s", error.text);
}

/* ---- Of an export */

static bool queue_message(void *argument, hop_part message, hop_error *error) {
    const passage *self = argument;
    hop_unit *unit = self->ctx->unit;
    unit->sends_size +=
        message.content.size + self->headers.size + strlen(message.operation) + HOP_SEND_OVERHEAD;
    if (unit->sends_size > HOP_MAX_UNIT_SENDS_SIZE)
        return hop_error_set(error, HOP_INVALID,
                             "the messages of one document are limited to %s. Split it",
                             hop_format_size(HOP_MAX_UNIT_SENDS_SIZE).text);

    Twohop__Worker__Send *send = hop_arena_message(unit->arena, &twohop__worker__send__descriptor);
    send->target = self->ctx->component->plan->pipeline->target;
    send->operation = (char *)message.operation;
    send->payload = hop_field_of_bytes(hop_arena_copy(unit->arena, message.content));
    send->headers = hop_field_of_bytes(self->headers);
    HOP_PUSH(unit->arena, unit->sends, unit->send_count, send);
    return true;
}

static hop_status split_document(hop_ctx *ctx) {
    const hop_delivery *delivery = ctx->unit->delivery;
    passage self = {.ctx = ctx};
    hop_error error;
    if (!hop_propagate_headers(ctx->unit, &self.headers, &error))
        return hop_reject(ctx, "%s", error.text);
    self.headers = hop_continue_trace(ctx, self.headers);
    return pass(&self, (hop_pipeline_run){.input = {delivery->payload, delivery->operation, ""},
                                          .seed = "",
                                          .take = queue_message});
}

hop_status hop_run_pipeline(hop_ctx *ctx, hop_answer **answer) {
    const hop_delivery *delivery = ctx->unit->delivery;
    hop_visit visit = {
        .ctx = ctx, .operation = delivery->operation, .packed_input = delivery->payload};
    hop_enter(ctx->unit, ctx->component, ctx->depth);
    hop_visit_begin(&visit);
    hop_status status = split_document(ctx);
    hop_visit_end(&visit, status);
    hop_leave(ctx->unit, ctx->depth);
    *answer = hop_answer_new(ctx->unit->arena);
    return status;
}

/* ---- Of an import */

static bool keep_document(void *argument, hop_part document, hop_error *error) {
    (void)error;
    const passage *self = argument;
    hop_arena *arena = self->ctx->unit->arena;
    HOP_PUSH(arena, self->documents->items, self->documents->count,
             hop_arena_copy(arena, document.content));
    return true;
}

hop_status hop_make_documents(hop_ctx *ctx, const hop_import_call *call, hop_documents *documents) {
    passage self = {.ctx = ctx, .documents = documents};
    return pass(&self, (hop_pipeline_run){.input = {call->payload, call->operation, ""},
                                          .seed = call->idempotency_key,
                                          .take = keep_document});
}
