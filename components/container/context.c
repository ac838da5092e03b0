/* What a handler can ask of its `ctx`. */
#include "components/container/unit.h"
#include "runtime/base/headers.h"
#include "runtime/base/id.h"
#include "runtime/base/text.h"

#include <limits.h>

const char *hop_message_id(const hop_ctx *ctx) {
    const hop_delivery *delivery = ctx->unit->delivery;
    if (delivery == NULL)
        return "";
    hop_id_text id = hop_id_format((hop_id){delivery->id_run, delivery->id_number});
    return hop_arena_text(ctx->unit->arena, hop_bytes_of_text(id.text));
}

unsigned hop_attempt(const hop_ctx *ctx) {
    const hop_delivery *delivery = ctx->unit->delivery;
    return delivery == NULL ? 0 : (unsigned)hop_min(delivery->attempt, UINT_MAX);
}

const char *hop_destination(const hop_ctx *ctx) {
    const hop_delivery *delivery = ctx->unit->delivery;
    const Twohop__Worker__Plan *plan = ctx->unit->container->options.plan;
    return delivery == NULL ? "" : plan->destinations[delivery->destination]->name;
}

bool hop_redelivered(const hop_ctx *ctx) {
    return ctx->unit->delivery != NULL && ctx->unit->delivery->redelivered;
}

const char *hop_header(const hop_ctx *ctx, const char *name) {
    return ctx->unit->delivery == NULL ? NULL
                                       : hop_headers_find(ctx->unit->delivery->headers, name);
}

int64_t hop_sent_at(const hop_ctx *ctx) {
    return ctx->unit->delivery == NULL ? 0 : ctx->unit->delivery->sent_at_ms;
}

int64_t hop_now(const hop_ctx *ctx) {
    hop_clock clock = ctx->unit->container->options.clock;
    return clock.wall_ms(clock.self);
}

void *hop_alloc(hop_ctx *ctx, size_t size) {
    return hop_arena_allocate(ctx->unit->arena, 1, size);
}

char *hop_strdup(hop_ctx *ctx, const char *text) {
    return text == NULL ? NULL : hop_arena_text(ctx->unit->arena, hop_bytes_of_text(text));
}

char *hop_sprintf(hop_ctx *ctx, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = hop_arena_vprintf(ctx->unit->arena, format, arguments);
    va_end(arguments);
    return text;
}

void *hop_copy(hop_ctx *ctx, const ProtobufCMessage *message) {
    hop_arena *arena = ctx->unit->arena;
    if (message == NULL)
        return NULL;
    return hop_arena_unpack(arena, message->descriptor, hop_arena_pack(arena, message));
}

void hop_log(hop_ctx *ctx, hop_log_level level, const char *format, ...) {
    hop_arena scratch = {0}; /* A handler may log far more than its unit should keep. */
    va_list arguments;
    va_start(arguments, format);
    const char *text = hop_text_keep(&scratch, hop_arena_vprintf(&scratch, format, arguments));
    va_end(arguments);

    Twohop__Worker__LogLine line = TWOHOP__WORKER__LOG_LINE__INIT;
    line.level = level;
    line.component = ctx->component->index;
    line.message_id = (char *)hop_message_id(ctx);
    line.text = hop_field_of_bytes(hop_bytes_of_text(text));
    const hop_container_options *options = &ctx->unit->container->options;
    options->log(options->self, &line);
    hop_arena_free(&scratch);
}

const void *hop_properties(const hop_ctx *ctx) {
    return ctx->component->properties;
}

void *hop_self(const hop_ctx *ctx) {
    return ctx->component->self;
}
