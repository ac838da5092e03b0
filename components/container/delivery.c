/* A unit of work from its delivery to its outcome. */
#include "components/container/unit.h"
#include "runtime/base/text.h"
#include "runtime/schema/payload.h"

static const hop_operation *select_operation(const hop_handlers *handlers, const char *name) {
    for (const hop_operation *const *each = handlers->service->operations; *each != NULL; each++)
        if (hop_text_equals((*each)->name, name) && (*each)->output == NULL)
            return *each;
    return NULL;
}

/* Returns the input, or NULL with an exception. */
static const ProtobufCMessage *decode(hop_ctx *ctx, const hop_delivery *delivery) {
    const hop_handlers *handlers = ctx->component->implementation.service;
    ctx->operation = select_operation(handlers, delivery->operation);
    if (ctx->operation == NULL) {
        hop_raise(ctx, TWOHOP__REASON__SELECTOR, "%s has no one-way operation \"%s\"",
                  handlers->service->name, delivery->operation);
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

static Twohop__Worker__Outcome__Result run(hop_ctx *ctx) {
    hop_unit *unit = ctx->unit;
    if (!open_needs(unit, ctx->component))
        return TWOHOP__WORKER__OUTCOME__RESULT__NOT_BEGUN;
    const ProtobufCMessage *input = decode(ctx, unit->delivery);
    hop_status status = input == NULL ? HOP_EXCEPTION : hop_invoke(ctx, input);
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
    outcome->result = run(&ctx);
    if (outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__DONE) {
        outcome->sends = unit.sends;
        outcome->n_sends = unit.send_count;
    } else {
        outcome->failure = unit.open_failure != NULL ? unit.open_failure : ctx.exception;
    }
    return outcome;
}
