/* What a message in a queue waits for. Its `retry_tick` tells, and one index orders all messages by
 * that. Ticks that never come stand for the waits that time does not end, so expiry, removal and
 * verification need to know of no others. These values are part of the stored format. */
#pragma once

#include "twohop/store.pb-c.h"

/* It awaits its turn in a line. The number of its list is added, which is below this. */
#define HOP_LINED_TICK (UINT64_C(1) << 60)
/* Its turn has come. A number is added that makes the lines take turns. */
#define HOP_READY_TICK (UINT64_C(1) << 61)
/* Its turn has come, and an operator wants it delivered even during a pause. */
#define HOP_RESUMED_TICK (HOP_PARKED_TICK - 1)
/* It has been taken out of turn. */
#define HOP_PARKED_TICK (UINT64_C(1) << 62)
/* A distributed transaction has it, and keeps it across restarts. The number of an XA branch is
 * added, which is below HOP_LINED_TICK; or nothing, for a unit of work that has been decided. */
#define HOP_LOCKED_TICK (HOP_PARKED_TICK + HOP_READY_TICK)

static inline bool hop_tick_is_locked(uint64_t tick) {
    return tick >= HOP_LOCKED_TICK;
}

static inline bool hop_tick_is_lined(uint64_t tick) {
    return tick >= HOP_LINED_TICK && tick < HOP_READY_TICK;
}

/* It holds for HOP_RESUMED_TICK too. */
static inline bool hop_tick_is_ready(uint64_t tick) {
    return tick >= HOP_READY_TICK && tick < HOP_PARKED_TICK;
}

/* Which of a destination's counts an entry of that index belongs to. */
static inline uint64_t *hop_wait_count(Twohop__Store__Destination *record, uint64_t tick) {
    if (hop_tick_is_lined(tick))
        return &record->lined;
    if (hop_tick_is_locked(tick))
        return &record->locked;
    if (tick == HOP_RESUMED_TICK)
        return &record->resumed;
    return hop_tick_is_ready(tick) ? &record->ready : &record->retrying;
}
