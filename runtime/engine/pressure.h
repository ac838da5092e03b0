/* Back-pressure, which acts only at the edge. What a handler sends is always taken, so components
 * that feed each other cannot deadlock. Instead the exports that lead to a full destination pause,
 * and then make their producers wait.  */
#pragma once

#include "runtime/engine/turn.h"

/* How many more messages `listener` may take. */
uint64_t hop_pressure_allowance(const hop_engine *engine, const hop_listener *listener);

/* Why `listener` is paused, or NULL. */
const char *hop_pressure_obstacle(const hop_engine *engine, const hop_listener *listener,
                                  hop_arena *arena);

/* Why the producers of `export` have to wait, or NULL. */
const char *hop_pressure_refusal(const hop_engine *engine, const hop_listener *export,
                                 hop_arena *arena);
