/* A thread for work that would keep the engine's loop from everybody else: a large JSON text can
 * take seconds to convert. It does one chore at a time, which also bounds the memory that they
 * take. */
#pragma once

#include "runtime/base/error.h"
#include "runtime/host/binding.h"

typedef struct hop_background hop_background;

/* Its owner embeds it at the start of a larger struct, and leaves that alone until `finish`. */
typedef struct hop_chore hop_chore;
struct hop_chore {
    /* On the thread. It is left out if the background is closed first. */
    void (*work)(hop_chore *chore);
    /* On the engine's loop, or as the background is closed. */
    void (*finish)(hop_chore *chore, bool is_closing);
    hop_chore *next;
};

/* The background joins `bindings`, which own it. */
HOP_MUST_USE hop_background *hop_background_open(hop_bindings *bindings, hop_error *error);

void hop_background_add(hop_background *background, hop_chore *chore);
