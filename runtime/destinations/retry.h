/* What becomes of a message after a failed delivery. These are pure functions. */
#pragma once

#include "runtime/assembly/assembly.h"

/* The wait after the failure with this count, from 1. `jitter`, from 0 to 1, takes up to a fifth
 * off it, so that messages that failed together do not return together. */
uint64_t hop_retry_wait_ms(hop_retry_policy policy, uint64_t failures, double jitter);

/* The limit is looked at only after a failure, so lowering it strands no message. */
static inline bool hop_retry_is_exhausted(hop_retry_policy policy, uint64_t failures) {
    return failures >= policy.max_failed_deliveries;
}

/* All the waits together of a message that fails until its retries are used up. */
uint64_t hop_retry_total_wait_ms(hop_retry_policy policy);
