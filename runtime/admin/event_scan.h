/* One page of a walk through the open failed events, small enough to share a turn. */
#pragma once

#include "runtime/engine/turn.h"
#include "runtime/recovery/failed_events.h"
#include "twohop/admin.pb-c.h"

typedef struct {
    hop_turn *turn;
    /* Where the next page starts. NULL once the walk has reached its end. */
    Twohop__Admin__Cursor *cursor;
    size_t visit_count;
} hop_event_scan;

hop_event_scan hop_event_scan_begin(hop_turn *turn, const Twohop__Admin__Cursor *cursor);

/* Returns NULL at the end of the page. */
hop_event *hop_event_scan_next(hop_event_scan *scan);
