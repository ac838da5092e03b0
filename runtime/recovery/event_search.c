#include "runtime/recovery/event_search.h"

#include "runtime/base/bounds.h"
#include "runtime/base/buffer.h"
#include "runtime/base/text.h"
#include "runtime/recovery/groups.h"
#include "runtime/store/counter.h"

#include <inttypes.h>

static bool is_at_start(const hop_search *search) {
    return search->until == 0;
}

/* A group may empty while it is searched. One that is empty from the start is likely a slip. */
static bool read_group(hop_event_scan *scan, hop_error *error) {
    const hop_search *search = &scan->search;
    if (*search->group == '\0')
        return true;
    if (search->state != HOP_STATE(OPEN))
        return hop_error_set(error, HOP_INVALID, "only open events are in groups");
    scan->group = hop_group_parse(search->group);
    return (scan->group != 0 && (!is_at_start(search) ||
                                 hop_group_find(scan->types.transaction, scan->group) != NULL)) ||
           hop_error_set(error, HOP_INVALID,
                         "no open event is in a group \"%.64s\". \"twohop failed groups\" shows "
                         "those that have some",
                         search->group);
}

static bool read_filter(hop_event_scan *scan, hop_error *error) {
    if (*scan->search.where == '\0')
        return true;
    scan->filter =
        hop_event_filter_parse(scan->search.where, &scan->types, &scan->is_sensitive, error);
    return scan->filter != NULL;
}

bool hop_event_scan_begin(hop_event_scan *scan, const hop_search *search, hop_event_types types,
                          int64_t wall_ms, hop_error *error) {
    static const hop_search everything = TWOHOP__REMEDY__SEARCH__INIT;
    *scan = (hop_event_scan){.search = search == NULL ? everything : *search, .types = types};
    if (!read_group(scan, error) || !read_filter(scan, error))
        return false;
    if (is_at_start(&scan->search)) {
        scan->search.until = hop_counter_get(types.transaction, HOP_COUNTER_MESSAGES) + 1;
        scan->search.began_ms = wall_ms;
    }
    return true;
}

void hop_event_scan_freeze(hop_event_scan *scan) {
    if (scan->search.before_revision == 0)
        scan->search.before_revision =
            hop_counter_get(scan->types.transaction, HOP_COUNTER_REVISIONS) + 1;
}

static bool is_wanted(const hop_event_scan *scan, const hop_event *event) {
    const hop_search *search = &scan->search;
    return event->state == search->state &&
           (search->before_revision == 0 || event->revision < search->before_revision) &&
           (scan->filter == NULL ||
            hop_event_matches(event, scan->filter, &scan->types, search->began_ms));
}

/* Damage can leave an entry whose event has gone. It is taken out here. */
static hop_event *next_member(hop_event_scan *scan, uint64_t *id_number) {
    hop_transaction *transaction = scan->types.transaction;
    *id_number = hop_group_member(transaction, scan->group, scan->search.from);
    hop_event *event = *id_number == 0 ? NULL : hop_events_get(transaction, *id_number);
    if (*id_number == 0 || (event != NULL && event->group == scan->group))
        return event;
    hop_group_leave(transaction, scan->group, *id_number);
    return NULL;
}

static hop_event *next_of_all(hop_event_scan *scan, uint64_t *id_number) {
    const hop_search *search = &scan->search;
    bool is_closed = search->state == HOP_STATE(RESOLVED) || search->state == HOP_STATE(DISCARDED);
    hop_event *event = hop_events_next(scan->types.transaction, is_closed, search->from);
    *id_number = event == NULL ? 0 : event->message->id_number;
    return event;
}

hop_event *hop_event_scan_step(hop_event_scan *scan) {
    hop_search *search = &scan->search;
    uint64_t id_number = 0;
    hop_event *event =
        scan->group == 0 ? next_of_all(scan, &id_number) : next_member(scan, &id_number);
    scan->has_ended = id_number == 0 || id_number >= search->until;
    if (scan->has_ended)
        return NULL;
    search->from = id_number + 1;
    if (event == NULL || !is_wanted(scan, event))
        return NULL;
    scan->has_ended = search->limit != 0 && --search->limit == 0;
    return event;
}

bool hop_event_scan_knows_count(const hop_event_scan *scan, uint64_t *count) {
    hop_transaction *transaction = scan->types.transaction;
    const hop_search *search = &scan->search;
    if (scan->filter != NULL || search->from != 0 ||
        search->before_revision <= hop_counter_get(transaction, HOP_COUNTER_REVISIONS))
        return false;
    const hop_group *group = hop_group_find(transaction, scan->group);
    *count = group == NULL ? 0 : group->count;
    if (scan->group == 0)
        *count = hop_events_open_count(transaction);
    if (search->limit != 0)
        *count = hop_min(*count, search->limit);
    return true;
}

char *hop_event_scan_describe(const hop_event_scan *scan) {
    const hop_search *search = &scan->search;
    hop_arena *arena = hop_transaction_arena(scan->types.transaction);
    hop_buffer text = {0};
    if (search->limit != 0)
        hop_buffer_printf(&text, "the first %" PRIu64 " of ", search->limit);
    if (scan->group != 0)
        hop_buffer_printf(&text, "group %s", hop_group_format(scan->group).text);
    else
        hop_buffer_printf(&text, "all");
    if (scan->filter != NULL)
        hop_buffer_printf(&text, " where %s",
                          scan->is_sensitive ? hop_filter_mask(search->where, arena)
                                             : search->where);
    return hop_text_keep(arena, hop_buffer_move_text(&text, arena));
}
