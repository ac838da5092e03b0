/* Back-pressure, which acts only at the edge. What a handler sends is always taken, so components
 * that feed each other cannot deadlock. Instead the exports that lead to a full destination pause,
 * and then make their producers wait.
 *
 * An export that a link feeds never pauses, so that linked modules cannot deadlock either. Nor does
 * a topic, since handlers feed it too. */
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

/* The same for a link, which waits only for the export's own max_depth. */
const char *hop_pressure_own_refusal(const hop_listener *export, hop_arena *arena);

/* Why a call of `export` has to wait, as what it sends would meet a full destination; or NULL. */
const char *hop_pressure_bottleneck(const hop_engine *engine, const hop_listener *export,
                                    hop_arena *arena);
