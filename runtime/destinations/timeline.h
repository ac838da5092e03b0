/* The module's own time, in milliseconds, on which retries and delays fall due. While the engine
 * runs it follows the steady clock. While it is stopped it follows the wall clock, but never back.
 * So setting the machine's clock stalls nothing. */
#pragma once

#include "runtime/base/clock.h"
#include "runtime/store/store.h"

typedef struct {
    uint64_t tick; /* Never 0. */
    int64_t wall_ms;
} hop_moment;

typedef struct {
    hop_clock clock;
    uint64_t first_tick;
    uint64_t first_steady_ns;
} hop_timeline;

hop_timeline hop_timeline_load(hop_transaction *transaction, hop_clock clock);
hop_moment hop_timeline_now(const hop_timeline *timeline);

/* Belongs in each transaction that stores a tick. */
void hop_timeline_save(hop_transaction *transaction, hop_moment now);
