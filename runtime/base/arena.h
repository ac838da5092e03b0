/* Memory that is taken piece by piece and released in one call. A zeroed arena is ready. */
#pragma once

#include <stdarg.h>

#include "runtime/base/attributes.h"
#include "runtime/base/bytes.h"

typedef struct hop_arena_block hop_arena_block;

typedef struct {
    hop_arena_block *blocks;
    hop_arena_block *spare_blocks;
    uint8_t *next;
    size_t room;
    size_t used; /* Bytes handed out since the last reset. */
} hop_arena;

/* Returns `size` bytes that are not zeroed. */
HOP_NEVER_NULL void *hop_arena_take(hop_arena *arena, size_t size);

/* Returns `count` zeroed items, aligned for any type. */
HOP_NEVER_NULL void *hop_arena_allocate(hop_arena *arena, size_t count, size_t item_size);
#define HOP_NEW(arena, type) ((type *)hop_arena_allocate(arena, 1, sizeof(type)))
#define HOP_NEW_ARRAY(arena, type, count) ((type *)hop_arena_allocate(arena, count, sizeof(type)))

/* Appends to an array that starts as NULL with a count of 0 and only ever grows this way. The
 * array may move. `count` may be lowered in between. */
#define HOP_PUSH(arena, items, count, item)                                                        \
    do {                                                                                           \
        (items) = hop_arena_grow(arena, items, count, sizeof(__typeof__(*(items))));               \
        (items)[count] = (item);                                                                   \
        (count)++;                                                                                 \
    } while (0)
HOP_NEVER_NULL void *hop_arena_grow(hop_arena *arena, void *items, size_t count, size_t item_size);

hop_bytes hop_arena_copy(hop_arena *arena, hop_bytes bytes);

/* Copies `bytes` as a C string. */
HOP_NEVER_NULL char *hop_arena_text(hop_arena *arena, hop_bytes bytes);
HOP_NEVER_NULL HOP_PRINTF(2, 3) char *hop_arena_printf(hop_arena *arena, const char *format, ...);
HOP_NEVER_NULL HOP_PRINTF(2, 0) char *hop_arena_vprintf(hop_arena *arena, const char *format,
                                                        va_list arguments);

/* Returns a message of `type` with its default values. */
HOP_NEVER_NULL void *hop_arena_message(hop_arena *arena, const ProtobufCMessageDescriptor *type);
hop_bytes hop_arena_pack(hop_arena *arena, const ProtobufCMessage *message);

/* Returns NULL unless `bytes` are a message of `type`. There is no limit on nesting, so bytes from
 * outside pass hop_payload_check first if the type can hold itself. */
void *hop_arena_unpack(hop_arena *arena, const ProtobufCMessageDescriptor *type, hop_bytes bytes);

/* The same for bytes from a peer, where two bytes can ask for a whole struct. It also returns NULL
 * once the message has taken `max_growth` more memory than its bytes. */
void *hop_arena_unpack_within(hop_arena *arena, const ProtobufCMessageDescriptor *type,
                              hop_bytes bytes, size_t max_growth);

/* Both release everything. A reset keeps a few blocks, so steady work allocates nothing. */
void hop_arena_reset(hop_arena *arena);
void hop_arena_free(hop_arena *arena);
