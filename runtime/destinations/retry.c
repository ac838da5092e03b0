#include "runtime/destinations/retry.h"

#include <math.h>

#define JITTER_SHARE 0.2

uint64_t hop_retry_wait_ms(hop_retry_policy policy, uint64_t failures, double jitter) {
    if (policy.delay_ms == 0)
        return 0;
    /* This may be infinite, which the cap takes care of. */
    double grown_ms = (double)policy.delay_ms * pow(policy.factor, (double)(failures - 1));
    double capped_ms = fmin(grown_ms, (double)policy.max_delay_ms);
    return (uint64_t)ceil(capped_ms * (1 - JITTER_SHARE * jitter));
}
