/* A destination's `rate`. Deliveries are spaced evenly, so a backlog leaves in no burst. */
#pragma once

#include "runtime/base/bounds.h"
#include "runtime/engine/state.h"

/* A listener that is this little behind has only been waiting for a turn, and may catch up. */
#define HOP_PACE_SLACK_NS (20 * HOP_NS_PER_MS)

static inline uint64_t hop_pace_own_tick(const hop_listener *listener) {
    return listener == NULL || listener->destination->interval_ns == 0
               ? 0
               : hop_queue_record_of(listener->queue)->permit_ns / HOP_NS_PER_MS;
}

/* The tick from which the next delivery is allowed. */
static inline uint64_t hop_pace_due_tick(const hop_listener *listener) {
    return hop_max(hop_pace_own_tick(listener), hop_pace_own_tick(listener->governor));
}

/* When the next is allowed, after one that has gone at `tick` under `permit_ns`. */
static inline uint64_t hop_pace_next_permit(uint64_t permit_ns, uint64_t interval_ns,
                                            uint64_t tick) {
    bool is_behind = permit_ns == 0 || permit_ns + HOP_PACE_SLACK_NS < tick * HOP_NS_PER_MS;
    return (is_behind ? tick * HOP_NS_PER_MS : permit_ns) + interval_ns;
}

static inline void hop_pace_count_own(const hop_listener *listener, uint64_t tick) {
    if (listener == NULL || listener->destination->interval_ns == 0)
        return;
    hop_queue_record *record = hop_queue_amend(listener->queue);
    record->permit_ns =
        hop_pace_next_permit(record->permit_ns, listener->destination->interval_ns, tick);
}

static inline void hop_pace_count(const hop_listener *listener, uint64_t tick) {
    hop_pace_count_own(listener, tick);
    hop_pace_count_own(listener->governor, tick);
}
