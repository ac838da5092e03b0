/* Back-pressure, which acts only at the edge. What a handler sends is always taken, so components
 * that feed each other cannot deadlock. Instead the exports that lead to a full destination pause,
 * and then make their producers wait. So does a store that is nearly full. */
#pragma once

#include "runtime/engine/turn.h"

/* How many more messages `listener` may take. */
uint64_t hop_pressure_allowance(const hop_engine *engine, const hop_listener *listener);

/* Why `listener` is paused, or NULL. */
const char *hop_pressure_obstacle(const hop_engine *engine, const hop_listener *listener,
                                  hop_arena *arena);

/* The room that the store has for what producers send. */
typedef struct {
    uint64_t bytes;
    const char *cause; /* What to tell them when it runs out. */
} hop_intake_room;

hop_intake_room hop_pressure_room(hop_turn *turn);

/* Takes a payload's share of `room`. Returns NULL, or else why its producer has to wait. `export`
 * is NULL for what goes to no destination. */
const char *hop_pressure_admit(hop_turn *turn, const hop_listener *export, size_t payload_size,
                               hop_intake_room *room);
