#include "runtime/admin/event_scan.h"

#include "runtime/store/counter.h"

#define PAGE_SIZE 1024
#define LONGEST_FILTERING_MS 5

bool hop_event_scan_begin(hop_event_scan *scan, hop_turn *turn, const Twohop__Admin__Cursor *cursor,
                          hop_error *error) {
    *scan = (hop_event_scan){
        .turn = turn,
        .cursor = HOP_NEW(turn->arena, Twohop__Admin__Cursor),
        .types = {.transaction = turn->transaction, .directory = &turn->engine->directory}};
    *scan->cursor = *cursor;
    if (cursor->until == 0) {
        scan->cursor->until = hop_counter_get(turn->transaction, HOP_COUNTER_MESSAGES) + 1;
        scan->cursor->began_ms = turn->now.wall_ms;
    }
    if (*cursor->where == '\0')
        return true;
    scan->filter = hop_event_filter_parse(cursor->where, &scan->types, error);
    scan->end_tick = hop_engine_tick(turn->engine) + LONGEST_FILTERING_MS;
    if (scan->filter == NULL)
        hop_event_types_free(&scan->types);
    return scan->filter != NULL;
}

static bool is_wanted(hop_event_scan *scan, const hop_event *event) {
    return event->state == TWOHOP__STORE__FAILED_EVENT__STATE__OPEN &&
           (scan->filter == NULL ||
            hop_event_matches(event, scan->filter, &scan->types, scan->cursor->began_ms));
}

/* A page is never without progress, however full the turn. */
static bool is_page_full(const hop_event_scan *scan) {
    bool is_late = scan->filter != NULL && hop_engine_tick(scan->turn->engine) >= scan->end_tick;
    return scan->visit_count == PAGE_SIZE ||
           (scan->visit_count > 0 && (is_late || hop_turn_is_full(scan->turn)));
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
        if (!is_wanted(scan, event))
            continue;
        if (scan->cursor->limit != 0 && --scan->cursor->limit == 0)
            scan->cursor = NULL;
        return event;
    }
    return NULL;
}

Twohop__Admin__Cursor *hop_event_scan_end(hop_event_scan *scan) {
    hop_event_types_free(&scan->types);
    return scan->cursor;
}
