/* One page of a search through the open failed events, small enough to share a turn. A page may be
 * empty although more follow. */
#pragma once

#include "runtime/engine/turn.h"
#include "runtime/recovery/event_filter.h"
#include "twohop/admin.pb-c.h"

typedef struct {
    hop_turn *turn;
    Twohop__Admin__Cursor *cursor; /* NULL once the search has reached its end. */
    size_t visit_count;
    uint64_t end_tick;        /* Of a page that is filtered. */
    const hop_filter *filter; /* May be NULL. */
    hop_event_types types;
} hop_event_scan;

/* Sets HOP_INVALID for a wrong filter. Otherwise the scan has to be ended. */
HOP_MUST_USE bool hop_event_scan_begin(hop_event_scan *scan, hop_turn *turn,
                                       const Twohop__Admin__Cursor *cursor, hop_error *error);

/* Returns NULL at the end of the page. */
hop_event *hop_event_scan_next(hop_event_scan *scan);

/* Returns where the next page starts, or NULL if this was the last. */
Twohop__Admin__Cursor *hop_event_scan_end(hop_event_scan *scan);
