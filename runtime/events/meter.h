/* What the deliveries of one destination have come to since the engine started. A zeroed meter has
 * seen none. */
#pragma once

#include "twohop/worker.pb-c.h"

#define HOP_REASON_COUNT (TWOHOP__REASON__UNROUTED + 1)
#define HOP_DURATION_BUCKETS 12

/* The longest duration in each bucket. The last has no limit. */
extern const uint64_t hop_bucket_limits_ns[HOP_DURATION_BUCKETS];

typedef struct {
    uint64_t successes;
    uint64_t failures[HOP_REASON_COUNT];
    uint64_t holds;
    uint64_t durations[HOP_DURATION_BUCKETS];
    uint64_t duration_sum_ns;
} hop_meter;

/* `outcome` has been vetted. */
void hop_meter_count(hop_meter *meter, const Twohop__Worker__Outcome *outcome);
