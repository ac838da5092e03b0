/* Long work, such as a search or a batch, has one slice of a turn at a time. While messages flow it
 * then rests, so that they keep most of the engine's time. */
#pragma once

#include "runtime/engine/turn.h"

#define HOP_MOST_SLICE_STEPS 1024

typedef struct {
    const hop_turn *turn;
    uint64_t began_ns;
    uint64_t later_ns; /* What its steps will cost in later turns. Its owner adds to this. */
    size_t step_limit;
    size_t step_count;
} hop_slice;

/* Once in each turn, with the deliveries that have ended. A resubmitted message is no traffic. */
void hop_slices_note_traffic(const hop_turn *turn, const hop_outcome *const *outcomes,
                             size_t count);

hop_slice hop_slice_begin(const hop_turn *turn, size_t step_limit);

/* Counts a step, if there is time for one. There always is for the first. */
bool hop_slice_step(hop_slice *slice);

/* How long to wait before the next slice. */
uint64_t hop_slice_rest_ms(const hop_slice *slice);
