#include "runtime/base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"

#ifdef HOP_IS_SANITIZED
/* A block for each piece lets AddressSanitizer see overruns, and uses after a reset. */
#define BLOCK_SIZE ((size_t)0)
#else
#define BLOCK_SIZE (64 * HOP_KIB)
#endif
#define MAX_SPARE_BLOCKS 64
#define SMALLEST_ARRAY 4

struct hop_arena_block {
    hop_arena_block *next;
    size_t size;
    alignas(max_align_t) uint8_t data[];
};

static uint8_t *add_block(hop_arena *arena, size_t size) {
    hop_arena_block *block = arena->spare_blocks;
    if (block != NULL && size == BLOCK_SIZE)
        arena->spare_blocks = block->next;
    else
        block = hop_reallocate(NULL, sizeof *block + size);
    block->size = size;
    block->next = arena->blocks;
    arena->blocks = block;
    return block->data;
}

void *hop_arena_take(hop_arena *arena, size_t size) {
    size = hop_max(size, 1);
    arena->used += size;
    if (size > BLOCK_SIZE / 4)
        return add_block(arena, size);

    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (size > arena->room) {
        arena->next = add_block(arena, BLOCK_SIZE);
        arena->room = BLOCK_SIZE;
    }
    void *piece = arena->next;
    arena->next += size;
    arena->room -= size;
    return piece;
}

void *hop_arena_allocate(hop_arena *arena, size_t count, size_t item_size) {
    size_t size = 0;
    if (__builtin_mul_overflow(count, item_size, &size) || size > PTRDIFF_MAX)
        abort();
    return memset(hop_arena_take(arena, size), 0, size);
}

/* The capacity is never stored: an array is full when its count is a power of two. */
void *hop_arena_grow(hop_arena *arena, void *items, size_t count, size_t item_size) {
    if (items == NULL)
        return hop_arena_allocate(arena, SMALLEST_ARRAY, item_size);
    if (count < SMALLEST_ARRAY || (count & (count - 1)) != 0)
        return items;
    return memcpy(hop_arena_take(arena, 2 * count * item_size), items, count * item_size);
}

hop_bytes hop_arena_copy(hop_arena *arena, hop_bytes bytes) {
    return hop_bytes_at(hop_arena_text(arena, bytes), bytes.size);
}

char *hop_arena_text(hop_arena *arena, hop_bytes bytes) {
    char *text = hop_arena_take(arena, bytes.size + 1);
    if (bytes.size > 0)
        memcpy(text, bytes.data, bytes.size);
    text[bytes.size] = '\0';
    return text;
}

char *hop_arena_printf(hop_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = hop_arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

char *hop_arena_vprintf(hop_arena *arena, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length < 0)
        return hop_arena_text(arena, hop_bytes_of_text(format));

    char *text = hop_arena_take(arena, (size_t)length + 1);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

void *hop_arena_message(hop_arena *arena, const ProtobufCMessageDescriptor *type) {
    void *message = hop_arena_take(arena, type->sizeof_message);
    protobuf_c_message_init(type, message);
    return message;
}

hop_bytes hop_arena_pack(hop_arena *arena, const ProtobufCMessage *message) {
    uint8_t *data = hop_arena_take(arena, protobuf_c_message_get_packed_size(message));
    return hop_bytes_at(data, protobuf_c_message_pack(message, data));
}

static void *take_for_protobuf(void *arena, size_t size) {
    return hop_arena_take(arena, size);
}

static void leave_until_reset(void *arena, void *piece) {
    (void)arena;
    (void)piece;
}

void *hop_arena_unpack(hop_arena *arena, const ProtobufCMessageDescriptor *type, hop_bytes bytes) {
    ProtobufCAllocator allocator = {take_for_protobuf, leave_until_reset, arena};
    return protobuf_c_message_unpack(type, &allocator, bytes.size, bytes.data);
}

typedef struct {
    hop_arena *arena;
    size_t left;
} allowance;

static void *take_from_allowance(void *argument, size_t size) {
    allowance *self = argument;
    if (size > self->left)
        return NULL;
    self->left -= size;
    return hop_arena_take(self->arena, size);
}

void *hop_arena_unpack_within(hop_arena *arena, const ProtobufCMessageDescriptor *type,
                              hop_bytes bytes, size_t max_growth) {
    allowance limit = {.arena = arena, .left = bytes.size + max_growth};
    ProtobufCAllocator allocator = {take_from_allowance, leave_until_reset, &limit};
    return protobuf_c_message_unpack(type, &allocator, bytes.size, bytes.data);
}

static void release_blocks(hop_arena *arena, size_t keep_count) {
    hop_arena_block *lists[] = {arena->blocks, arena->spare_blocks};
    *arena = (hop_arena){0};
    for (size_t list = 0; list < HOP_COUNT(lists); list++) {
        while (lists[list] != NULL) {
            hop_arena_block *block = lists[list];
            lists[list] = block->next;
            if (block->size != BLOCK_SIZE || keep_count == 0) {
                free(block);
                continue;
            }
            keep_count--;
            block->next = arena->spare_blocks;
            arena->spare_blocks = block;
        }
    }
}

void hop_arena_reset(hop_arena *arena) {
    release_blocks(arena, MAX_SPARE_BLOCKS);
}

void hop_arena_free(hop_arena *arena) {
    release_blocks(arena, 0);
}
