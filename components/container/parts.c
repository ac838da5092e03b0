/* What <twohop/stage.h> declares. */
#include "components/container/unit.h"

#include <twohop/stage.h>

/* The descriptor is the module's, which `parts` knows as that of its only field. */
static Twohop__Part *add_part(hop_arena *arena, Twohop__Parts *parts, hop_bytes content) {
    Twohop__Part *part = hop_arena_message(arena, parts->base.descriptor->fields[0].descriptor);
    part->content = hop_field_of_bytes(content);
    HOP_PUSH(arena, parts->parts, parts->n_parts, part);
    return part;
}

void hop_parts_add(hop_ctx *ctx, Twohop__Parts *parts, const void *bytes, size_t size) {
    hop_arena *arena = ctx->unit->arena;
    add_part(arena, parts, hop_arena_copy(arena, hop_bytes_at(bytes, size)));
}

void hop_parts_add_message(hop_ctx *ctx, Twohop__Parts *parts, const char *operation,
                           const ProtobufCMessage *message) {
    hop_arena *arena = ctx->unit->arena;
    Twohop__Part *part = add_part(arena, parts, hop_arena_pack(arena, message));
    part->type = (char *)message->descriptor->name;
    if (operation != NULL)
        part->operation = hop_strdup(ctx, operation);
}
