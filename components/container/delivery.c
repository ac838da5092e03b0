/* A unit of work from its delivery to its outcome. */
#include "components/container/unit.h"
#include "runtime/base/text.h"
#include "runtime/schema/payload.h"

static const hop_operation *select_operation(const hop_handlers *handlers,
                                             const hop_delivery *delivery) {
    for (const hop_operation *const *each = handlers->service->operations; *each != NULL; each++)
        if (hop_text_equals((*each)->name, delivery->operation) &&
            ((*each)->output == NULL || delivery->wants_answer))
            return *each;
    return NULL;
}

/* Returns the input, or NULL with an exception. */
static const ProtobufCMessage *decode(hop_ctx *ctx, const hop_delivery *delivery) {
    const hop_handlers *handlers = ctx->component->implementation.service;
    ctx->operation = select_operation(handlers, delivery);
    if (ctx->operation == NULL) {
        hop_raise(ctx, TWOHOP__REASON__SELECTOR, "%s has no %soperation \"%s\"",
                  handlers->service->name, delivery->wants_answer ? "" : "one-way ",
                  delivery->operation);
        return NULL;
    }
    hop_bytes payload = delivery->payload;
    hop_error error;
    if (!hop_payload_check(ctx->operation->input, payload, &error)) {
        hop_raise(ctx, TWOHOP__REASON__DECODE, "%s", error.text);
        return NULL;
    }
    const ProtobufCMessage *input =
        hop_arena_unpack(ctx->unit->arena, ctx->operation->input, payload);
    if (input == NULL)
        hop_raise(ctx, TWOHOP__REASON__DECODE, "the bytes are not a %s",
                  ctx->operation->input->name);
    return input;
}

static bool open_needs(hop_unit *unit, hop_hosted_component *entry) {
    for (size_t index = 0; index < entry->plan->n_needs; index++)
        if (!hop_ensure_open(unit, &unit->container->components[entry->plan->needs[index]]))
            return false;
    return hop_ensure_open(unit, entry);
}

/* A fault is an answer, and so gives HOP_OK. */
static hop_status run_handler(hop_ctx *ctx, hop_answer **answer) {
    const hop_delivery *delivery = ctx->unit->delivery;
    const ProtobufCMessage *input = decode(ctx, delivery);
    hop_status status = input == NULL ? HOP_EXCEPTION : hop_invoke(ctx, input);
    if (status == HOP_EXCEPTION || !delivery->wants_answer)
        return status;
    *answer = hop_pack_answer(ctx, status);
    return *answer == NULL ? HOP_EXCEPTION : HOP_OK;
}

static hop_status run_entry(hop_ctx *ctx, hop_answer **answer) {
    if (ctx->component->plan->import != NULL)
        return hop_run_import(ctx, answer);
    if (ctx->component->plan->pipeline != NULL)
        return hop_run_pipeline(ctx, answer);
    HOP_TRY(hop_wake_instance(ctx));
    return ctx->unit->delivery->callback.size > 0 ? hop_run_callback(ctx)
                                                  : run_handler(ctx, answer);
}

static Twohop__Worker__Outcome__Result run(hop_ctx *ctx, hop_answer **answer,
                                           Twohop__Worker__Outcome *outcome) {
    hop_unit *unit = ctx->unit;
    if (!open_needs(unit, ctx->component))
        return TWOHOP__WORKER__OUTCOME__RESULT__NOT_BEGUN;
    hop_status status = run_entry(ctx, answer);
    if (unit->enlistments != NULL)
        status = hop_enlistments_end_unit(ctx, unit->open_failure != NULL ? HOP_EXCEPTION : status,
                                          outcome);
    if (unit->open_failure != NULL)
        return TWOHOP__WORKER__OUTCOME__RESULT__INTERRUPTED;
    return status == HOP_OK ? TWOHOP__WORKER__OUTCOME__RESULT__DONE
                            : TWOHOP__WORKER__OUTCOME__RESULT__FAILED;
}

Twohop__Worker__Outcome *hop_container_deliver(hop_container *container,
                                               const hop_delivery *delivery, hop_arena *arena) {
    uint32_t entry = container->options.plan->destinations[delivery->destination]->component;
    hop_unit unit = {.container = container,
                     .arena = arena,
                     .delivery = delivery,
                     .entry = &container->components[entry]};
    hop_ctx ctx = {.unit = &unit, .component = &container->components[entry], .depth = 1};

    Twohop__Worker__Outcome *outcome =
        hop_arena_message(arena, &twohop__worker__outcome__descriptor);
    outcome->token = delivery->token;
    hop_answer *answer = NULL;
    outcome->result = run(&ctx, &answer, outcome);
    if (outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__DONE) {
        outcome->sends = unit.sends;
        outcome->n_sends = unit.send_count;
        outcome->step = unit.step;
        outcome->answer = delivery->wants_answer ? answer : NULL;
    } else {
        outcome->failure = unit.open_failure != NULL ? unit.open_failure : ctx.exception;
    }
    if (ctx.exception != NULL)
        ctx.exception->is_observed = unit.has_entered;
    return outcome;
}
