#include "runtime/admin/event_scan.h"

#include "runtime/store/counter.h"

#define PAGE_SIZE 1024

hop_event_scan hop_event_scan_begin(hop_turn *turn, const Twohop__Admin__Cursor *cursor) {
    hop_event_scan scan = {.turn = turn};
    scan.cursor = hop_arena_message(turn->arena, &twohop__admin__cursor__descriptor);
    scan.cursor->from = cursor->from;
    scan.cursor->until = cursor->until;
    if (cursor->until == 0)
        scan.cursor->until = hop_counter_get(turn->transaction, HOP_COUNTER_MESSAGES) + 1;
    return scan;
}

/* A page is never without progress, however full the turn. */
static bool is_page_full(const hop_event_scan *scan) {
    return scan->visit_count == PAGE_SIZE ||
           (scan->visit_count > 0 && hop_turn_is_full(scan->turn));
}

hop_event *hop_event_scan_next(hop_event_scan *scan) {
    while (scan->cursor != NULL && !is_page_full(scan)) {
        hop_event *event = hop_events_next(scan->turn->transaction, scan->cursor->from);
        if (event == NULL || event->message->id_number >= scan->cursor->until) {
            scan->cursor = NULL;
            return NULL;
        }
        scan->visit_count++;
        scan->cursor->from = event->message->id_number + 1;
        if (event->state == TWOHOP__STORE__FAILED_EVENT__STATE__OPEN)
            return event;
    }
    return NULL;
}
