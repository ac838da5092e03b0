/* Filters over monitoring events. Their names are those of `twohop events --json`. */
#pragma once

#include "runtime/events/observations.h"
#include "runtime/filter/filter.h"

/* Returns NULL with HOP_INVALID. */
HOP_MUST_USE const hop_filter *hop_observation_filter_parse(const char *text, hop_arena *arena,
                                                            hop_error *error);

/* Its age counts up to `wall_ms`. */
bool hop_observation_matches(const hop_observation *observation, const hop_filter *filter,
                             int64_t wall_ms);
