/* Filters over failed events: which names they may use, and an event's values for those. */
#pragma once

#include "runtime/filter/filter.h"
#include "runtime/recovery/event_type.h"

/* The filter is in the transaction's arena. A payload's field has to exist in some type that the
 * store describes. Returns NULL with HOP_INVALID. `is_sensitive` tells whether it reads a sensitive
 * field. */
HOP_MUST_USE const hop_filter *hop_event_filter_parse(const char *text,
                                                      const hop_event_types *types,
                                                      bool *is_sensitive, hop_error *error);

/* An event's age counts up to `wall_ms`. Its payload is decoded only if the filter comes to it. */
bool hop_event_matches(const hop_event *event, const hop_filter *filter,
                       const hop_event_types *types, int64_t wall_ms);
