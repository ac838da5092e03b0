/* A transport, as the host's loop sees it. A binding turns what arrives into tasks for the engine,
 * and answers when they finish. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/engine/engine.h"

typedef struct {
    /* Becomes readable when there may be input. */
    int (*descriptor)(void *self);
    /* How long it can do without `receive` if the descriptor stays quiet: 0 or more, or HOP_NEVER.
     * Asked before each sleep. */
    uint64_t (*patience_ms)(void *self);
    /* Submits a bounded amount of input to the engine, and sends what is due, without blocking. */
    void (*receive)(void *self);
    /* Whether its answers in the last turn are likely to bring more input within a moment. This one
     * and the next may be NULL. */
    bool (*expects_input)(void *self);
    /* The turn will finish every task that has been submitted. */
    void (*begin_turn)(void *self);
    /* For a listener, whose sockets outlast a reload; else NULL. It takes the engine and the
     * assembly that follow the present ones, and returns whether it is done with all assemblies
     * before that. */
    bool (*follow)(void *self, hop_engine *engine, const hop_assembly *assembly);
    /* The engine has stopped, and so has given every answer. NULL if another binding owns it. */
    void (*close)(void *self);
} hop_binding_operations;

typedef struct {
    const hop_binding_operations *operations;
    void *self;
} hop_binding;

/* A zeroed list is empty. Its bindings are closed in reverse order. */
typedef struct {
    hop_binding *items;
    size_t count;
    hop_arena arena;
} hop_bindings;

static inline void hop_bindings_add(hop_bindings *bindings,
                                    const hop_binding_operations *operations, void *self) {
    hop_binding binding = {operations, self};
    HOP_PUSH(&bindings->arena, bindings->items, bindings->count, binding);
}
