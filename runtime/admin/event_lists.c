/* Failed events by the page, and by their groups. */
#include "runtime/admin/admin.h"
#include "runtime/admin/operations.h"
#include "runtime/base/bounds.h"
#include "runtime/base/text.h"
#include "runtime/engine/slice.h"
#include "runtime/recovery/audit.h"
#include "runtime/recovery/groups.h"
#include "runtime/store/counter.h"

#include <stdlib.h>

#define MOST_GROUPS 4096

/* The later pages of a search share its entry, while that is the last. */
bool hop_admin_allow_sensitive_filter(const hop_errand *errand, const char *subject,
                                      const char *where, bool is_first_page, hop_error *error) {
    if (errand->request->is_read_only)
        return hop_error_set(error, HOP_INVALID, "the filter reads a sensitive field, and %s",
                             HOP_READ_ONLY_TEXT);
    hop_turn *turn = errand->turn;
    hop_audit_entry entry = hop_audit_entry_of(errand->who, "search", subject);
    entry.details =
        hop_text_keep(turn->arena, hop_arena_printf(turn->arena, "where %s",
                                                    hop_filter_mask(where, turn->arena)));
    const hop_audit_entry *last =
        hop_audit_get(turn->transaction, hop_counter_get(turn->transaction, HOP_COUNTER_AUDIT));
    if (is_first_page || last == NULL || !hop_text_equals(last->who, entry.who) ||
        !hop_text_equals(last->subject, subject) || !hop_text_equals(last->details, entry.details))
        hop_audit_add(turn->transaction, &entry, turn->now);
    return true;
}

bool hop_admin_begin_scan(const hop_errand *errand, hop_event_scan *scan, const hop_search *search,
                          hop_error *error) {
    hop_turn *turn = errand->turn;
    if (!hop_event_scan_begin(scan, search, hop_turn_types(turn), turn->now.wall_ms, error))
        return false;
    return !scan->is_sensitive || hop_admin_allow_sensitive_filter(errand, "", scan->search.where,
                                                                   scan->search.from == 0, error);
}

hop_search *hop_admin_rest_of(const hop_errand *errand, const hop_event_scan *scan) {
    if (scan->has_ended)
        return NULL;
    hop_search *rest = HOP_NEW(errand->turn->arena, hop_search);
    *rest = scan->search;
    return rest;
}

void *hop_admin_list_events(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    const Twohop__Admin__List *list = errand->request->list_events;
    hop_event_scan scan;
    if (!hop_admin_begin_scan(errand, &scan, list->search, error))
        return NULL;

    Twohop__Admin__EventPage *page =
        hop_arena_message(turn->arena, &twohop__admin__event_page__descriptor);
    uint64_t page_size = list->page_size == 0 ? UINT64_MAX : list->page_size;
    hop_slice slice = hop_slice_begin(turn, HOP_MOST_SLICE_STEPS);
    while (!scan.has_ended && page->n_events < page_size && hop_slice_step(&slice)) {
        const hop_event *event = hop_event_scan_step(&scan);
        if (event != NULL)
            HOP_PUSH(turn->arena, page->events, page->n_events, hop_admin_summarise(turn, event));
    }
    page->next = hop_admin_rest_of(errand, &scan);
    errand->rest_ms = hop_slice_rest_ms(&slice);
    return page;
}

static int compare_groups(const void *left, const void *right) {
    const hop_group *first = *(hop_group *const *)left;
    const hop_group *second = *(hop_group *const *)right;
    if (first->count != second->count)
        return first->count > second->count ? -1 : 1;
    return strcmp(first->id, second->id);
}

void *hop_admin_list_groups(hop_errand *errand, hop_error *error) {
    (void)error;
    hop_turn *turn = errand->turn;
    Twohop__Admin__Groups *list =
        hop_arena_message(turn->arena, &twohop__admin__groups__descriptor);
    list->omitted = hop_events_open_count(turn->transaction);
    for (uint64_t number = 0; list->n_groups < MOST_GROUPS; number++) {
        hop_group *group = hop_groups_next(turn->transaction, &number);
        if (group == NULL)
            break;
        list->omitted -= hop_min(list->omitted, group->count);
        HOP_PUSH(turn->arena, list->groups, list->n_groups, group);
    }
    if (list->n_groups > 0)
        qsort(list->groups, list->n_groups, sizeof(hop_group *), compare_groups);
    return list;
}
