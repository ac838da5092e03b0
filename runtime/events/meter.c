#include "runtime/events/meter.h"

#include "runtime/base/clock.h"

#define MS HOP_NS_PER_MS

const uint64_t hop_bucket_limits_ns[HOP_DURATION_BUCKETS] = {
    MS / 100, MS / 10,   MS,        5 * MS,     25 * MS,     100 * MS,
    250 * MS, 1000 * MS, 5000 * MS, 30000 * MS, 300000 * MS, UINT64_MAX};

void hop_meter_count(hop_meter *meter, const Twohop__Worker__Outcome *outcome) {
    if (outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__DONE)
        meter->successes++;
    else if (outcome->result == TWOHOP__WORKER__OUTCOME__RESULT__FAILED)
        meter->failures[outcome->failure->reason]++;
    /* Neither a worker that has died nor a link has measured one. */
    if (outcome->duration_ns == 0)
        return;
    size_t bucket = 0;
    while (outcome->duration_ns > hop_bucket_limits_ns[bucket])
        bucket++;
    meter->durations[bucket]++;
    meter->duration_sum_ns += outcome->duration_ns;
}
