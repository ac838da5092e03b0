/* The monitoring events that are kept. They are numbered 1, 2, ... with no gaps, and go oldest
 * first. */
#pragma once

#include "runtime/base/trace.h"
#include "runtime/store/store.h"
#include "twohop/monitoring.pb-c.h"

typedef Twohop__Monitoring__Observation hop_observation;
#define HOP_KIND(name) TWOHOP__MONITORING__OBSERVATION__KIND__##name

/* Such as "entry". */
const char *hop_observation_kind_name(Twohop__Monitoring__Observation__Kind kind);

/* Adds them, whose texts are UTF-8, and lets the oldest go until the rest take `max_size`. */
void hop_observations_add(hop_transaction *transaction, hop_observation *const *observations,
                          size_t count, uint64_t tick, uint64_t max_size);

/* Returns NULL if it has gone. */
hop_observation *hop_observations_get(hop_transaction *transaction, uint64_t number);

/* The lowest number from `from` on that is filed under this trace, or 0. Where a unit of work
 * begins, it is also filed under the trace that its message would have begun by itself. */
uint64_t hop_observations_next_in_trace(hop_transaction *transaction, hop_trace_id trace,
                                        uint64_t from);

/* The tick of the oldest, or HOP_NEVER; and its end. */
uint64_t hop_observations_oldest_tick(hop_transaction *transaction);
void hop_observations_expire_oldest(hop_transaction *transaction);
