/* A search through the failed events, one at a time. All that says how far it has come is in its
 * Search, so it can stop after any step, and go on in another turn or after a restart. */
#pragma once

#include "runtime/recovery/event_filter.h"

typedef Twohop__Remedy__Search hop_search;

typedef struct {
    hop_search search; /* Moves on with each step. */
    bool has_ended;
    bool is_sensitive; /* Its filter reads a sensitive field. */

    hop_event_types types;
    uint64_t group;
    const hop_filter *filter; /* May be NULL. */
} hop_event_scan;

/* Sets HOP_INVALID for a wrong filter or group. The scan lasts as long as the transaction. */
HOP_MUST_USE bool hop_event_scan_begin(hop_event_scan *scan, const hop_search *search,
                                       hop_event_types types, int64_t wall_ms, hop_error *error);

/* From now on it passes over each event that opens or changes, unless it did so already. */
void hop_event_scan_freeze(hop_event_scan *scan);

/* Looks at one event, and returns it if it is wanted. Else NULL. */
hop_event *hop_event_scan_step(hop_event_scan *scan);

/* Whether a count is kept of what the scan will find, and what that is. */
bool hop_event_scan_knows_count(const hop_event_scan *scan, uint64_t *count);

/* What it selects, for people, with nothing sensitive in it. */
HOP_NEVER_NULL char *hop_event_scan_describe(const hop_event_scan *scan);
