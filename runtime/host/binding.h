/* A transport, as the host's loop sees it. A binding turns what arrives into tasks for the engine,
 * and answers when they finish. */
#pragma once

#include <stdbool.h>

typedef struct {
    /* Becomes readable when there may be input. */
    int (*descriptor)(void *self);
    /* Whether input waits that the descriptor will not announce. Asked before each sleep. */
    bool (*has_input)(void *self);
    /* Submits a bounded amount of input to the engine, without blocking. */
    void (*receive)(void *self);
    /* Whether its answers in the last turn are likely to bring more input within a moment. */
    bool (*expects_input)(void *self);
    void (*begin_turn)(void *self);
    /* None of its tasks is unfinished. */
    void (*close)(void *self);
} hop_binding_operations;

typedef struct {
    const hop_binding_operations *operations;
    void *self;
} hop_binding;
