#include "bindings/cli/event_merge.h"

#include "bindings/cli/admin_client.h"
#include "bindings/cli/event_search.h"

typedef struct {
    Twohop__Remedy__Search search;
    Twohop__Admin__List list;
    Twohop__Admin__Request request;
    bool has_more_pages;
    Twohop__Admin__Event **events; /* What is left of its page. */
    size_t event_count;
} cursor;

struct hop_event_merge {
    hop_fleet *fleet;
    cursor *cursors; /* By the member's index. */
    uint64_t allowance;
};

hop_event_merge *hop_event_merge_begin(hop_fleet *fleet, const Twohop__Remedy__Search *search,
                                       hop_arena *arena) {
    hop_event_merge *merge = HOP_NEW(arena, hop_event_merge);
    *merge = (hop_event_merge){.fleet = fleet,
                               .cursors = HOP_NEW_ARRAY(arena, cursor, fleet->count),
                               .allowance = search->limit == 0 ? UINT64_MAX : search->limit};
    HOP_EACH_PRESENT (member, fleet) {
        cursor *own = &merge->cursors[member->index];
        *own = (cursor){.search = *search,
                        .list = TWOHOP__ADMIN__LIST__INIT,
                        .request = HOP_ADMIN_REQUEST(LIST_EVENTS, arena),
                        .has_more_pages = true};
        own->list.search = &own->search;
        own->request.list_events = &own->list;
    }
    return merge;
}

static bool needs_page(const cursor *own) {
    return own->event_count == 0 && own->has_more_pages;
}

bool hop_event_merge_fetch(hop_event_merge *merge) {
    HOP_EACH_PRESENT (member, merge->fleet) {
        cursor *own = &merge->cursors[member->index];
        if (merge->allowance > 0 && needs_page(own))
            member->request = &own->request;
    }
    if (!hop_fleet_ask(merge->fleet))
        return false;
    HOP_EACH_PRESENT (member, merge->fleet) {
        if (member->response == NULL)
            continue;
        const Twohop__Admin__EventPage *page = member->response->events;
        cursor *own = &merge->cursors[member->index];
        own->events = page->events;
        own->event_count = page->n_events;
        own->has_more_pages = hop_search_turn_page(&own->search, page->next);
    }
    return true;
}

const Twohop__Admin__Event *hop_event_merge_next(hop_event_merge *merge,
                                                 const hop_member **holder) {
    cursor *earliest = NULL;
    HOP_EACH_PRESENT (member, merge->fleet) {
        cursor *own = &merge->cursors[member->index];
        if (needs_page(own))
            return NULL;
        if (own->event_count > 0 &&
            (earliest == NULL || (*own->events)->time_ms < (*earliest->events)->time_ms)) {
            earliest = own;
            *holder = member;
        }
    }
    if (earliest == NULL || merge->allowance == 0)
        return NULL;
    merge->allowance--;
    earliest->event_count--;
    return *earliest->events++;
}
