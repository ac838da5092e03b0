/* What a handler can do with its key and its instance. */
#include "components/container/unit.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"
#include "runtime/schema/payload.h"

const char *hop_key(const hop_ctx *ctx) {
    const hop_delivery *delivery = ctx->unit->delivery;
    bool has_key = ctx->caller == NULL && delivery != NULL && delivery->has_key;
    return has_key ? hop_arena_text(ctx->unit->arena, delivery->key) : NULL;
}

hop_status hop_wake_instance(hop_ctx *ctx) {
    hop_unit *unit = ctx->unit;
    const ProtobufCMessageDescriptor *type = ctx->component->implementation.state;
    if (!hop_is_instance(ctx))
        return HOP_OK;
    if (type == NULL)
        return hop_raise(ctx, TWOHOP__REASON__EXCEPTION,
                         "the library has changed, and has no .state. Restart the module");

    /* A new state is empty, even if its type has required fields. */
    hop_bytes packed = unit->delivery->state;
    hop_error error = {.text = "the bytes are not of its type"};
    if (packed.size == 0)
        unit->state = hop_arena_message(unit->arena, type);
    else if (hop_payload_check(type, packed, &error))
        unit->state = hop_arena_unpack(unit->arena, type, packed);
    if (unit->state != NULL)
        return HOP_OK;

    hop_status status =
        hop_raise(ctx, TWOHOP__REASON__DECODE, "the state no longer decodes: %s", error.text);
    ctx->exception->aborts = true;
    return status;
}

void *hop_state(hop_ctx *ctx) {
    return hop_is_instance(ctx) ? ctx->unit->state : NULL;
}

/* Returns NULL, with an exception, unless the handler has an instance. */
static Twohop__Worker__Step *step_of(hop_ctx *ctx, const char *function) {
    hop_unit *unit = ctx->unit;
    if (!hop_is_instance(ctx)) {
        hop_raise(ctx, TWOHOP__REASON__REJECTED,
                  "%s needs an instance, and this call has none. It is for the handlers of a "
                  "component that has \"instance\" in the descriptor",
                  function);
        return NULL;
    }
    if (unit->step == NULL)
        unit->step = hop_arena_message(unit->arena, &twohop__worker__step__descriptor);
    return unit->step;
}

/* All that a step holds travels with the sends, and so counts as one. */
static hop_status count_size(hop_ctx *ctx, size_t size) {
    if (ctx->unit->sends_size + size > HOP_MAX_UNIT_SENDS_SIZE)
        return hop_raise(ctx, TWOHOP__REASON__REJECTED,
                         "the sends and the state of one unit of work are limited to %s",
                         hop_format_size(HOP_MAX_UNIT_SENDS_SIZE).text);
    ctx->unit->sends_size += size;
    return HOP_OK;
}

static hop_status pack_state(hop_ctx *ctx, const ProtobufCMessage *state, hop_bytes *packed) {
    const ProtobufCMessageDescriptor *type = ctx->component->implementation.state;
    if (state == NULL || state->descriptor != type)
        return hop_raise(ctx, TWOHOP__REASON__REJECTED,
                         "the state is not a %s. Start it with its INIT macro", type->name);
    uint64_t max_size = ctx->unit->container->options.plan->max_message_size;
    size_t size = protobuf_c_message_get_packed_size(state);
    if (size > max_size)
        return hop_raise(ctx, TWOHOP__REASON__REJECTED,
                         "a state of %zu bytes is past the max_message_size of %s", size,
                         hop_format_size(max_size).text);

    *packed = hop_arena_pack(ctx->unit->arena, state);
    hop_error error;
    if (!hop_payload_check(type, *packed, &error))
        return hop_raise(ctx, TWOHOP__REASON__REJECTED, "the state is malformed: %s", error.text);
    return HOP_OK;
}

hop_status hop_set_state(hop_ctx *ctx, const ProtobufCMessage *state) {
    Twohop__Worker__Step *step = step_of(ctx, "hop_set_state");
    if (step == NULL)
        return HOP_EXCEPTION;
    hop_bytes packed = {0};
    HOP_TRY(pack_state(ctx, state, &packed));
    HOP_TRY(count_size(ctx, packed.size - hop_min(packed.size, step->state.len)));

    step->sets_state = true;
    step->state = hop_field_of_bytes(packed);
    if (state != ctx->unit->state)
        ctx->unit->state = hop_arena_unpack(ctx->unit->arena, state->descriptor, packed);
    return HOP_OK;
}

hop_status hop_complete(hop_ctx *ctx) {
    Twohop__Worker__Step *step = step_of(ctx, "hop_complete");
    if (step == NULL)
        return HOP_EXCEPTION;
    step->completes = true;
    return HOP_OK;
}

static bool check_name(const char *name, hop_error *error) {
    return (name != NULL && *name != '\0' && strlen(name) <= HOP_MAX_NAME_LENGTH &&
            hop_is_text(hop_bytes_of_text(name))) ||
           hop_error_set(error, HOP_INVALID, "the name of a timer is UTF-8 of 1 to %d bytes",
                         HOP_MAX_NAME_LENGTH);
}

static void unsend(hop_unit *unit, const char *name) {
    size_t former_count = unit->send_count;
    unit->send_count = 0;
    for (size_t index = 0; index < former_count; index++)
        if (!hop_text_equals(unit->sends[index]->name, name))
            unit->sends[unit->send_count++] = unit->sends[index];
}

hop_status hop_cancel(hop_ctx *ctx, const char *name) {
    Twohop__Worker__Step *step = step_of(ctx, "hop_cancel");
    if (step == NULL)
        return HOP_EXCEPTION;
    hop_error error;
    if (!check_name(name, &error))
        return hop_raise(ctx, TWOHOP__REASON__REJECTED, "%s", error.text);
    HOP_TRY(count_size(ctx, strlen(name) + HOP_SEND_OVERHEAD));

    unsend(ctx->unit, name);
    HOP_PUSH(ctx->unit->arena, step->cancelled, step->n_cancelled, hop_strdup(ctx, name));
    return HOP_OK;
}

bool hop_check_timer(const hop_outgoing *call, const char *name, hop_error *error) {
    if (!hop_is_instance(call->ctx) || call->target != call->ctx->component ||
        call->operation->output != NULL || call->wire->delivers_at_call)
        return hop_error_set(error, HOP_INVALID,
                             "only a timer has a name: a one-way send of an instance to its own "
                             "component, which commits with the unit of work");
    return check_name(name, error);
}
