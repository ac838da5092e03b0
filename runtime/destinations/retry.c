#include "runtime/destinations/retry.h"
#include "runtime/base/bounds.h"

#include <math.h>

#define JITTER_SHARE 0.2
#define MOST_SUMMED_WAITS 64

uint64_t hop_retry_wait_ms(hop_retry_policy policy, uint64_t failures, double jitter) {
    if (policy.delay_ms == 0)
        return 0;
    /* This may be infinite, which the cap takes care of. */
    double grown_ms = (double)policy.delay_ms * pow(policy.factor, (double)(failures - 1));
    double capped_ms = fmin(grown_ms, (double)policy.max_delay_ms);
    return (uint64_t)ceil(capped_ms * (1 - JITTER_SHARE * jitter));
}

/* Any waits beyond those that are summed count as the last of them. */
uint64_t hop_retry_total_wait_ms(hop_retry_policy policy) {
    uint64_t count = policy.max_failed_deliveries - 1;
    uint64_t summed_count = hop_min(count, MOST_SUMMED_WAITS);
    double total_ms = 0;
    double wait_ms = 0;
    for (uint64_t failures = 1; failures <= summed_count; failures++) {
        wait_ms = (double)hop_retry_wait_ms(policy, failures, 0);
        total_ms += wait_ms;
    }
    total_ms += wait_ms * (double)(count - summed_count);
    return (uint64_t)fmin(total_ms, (double)HOP_MAX_DURATION_MS);
}
