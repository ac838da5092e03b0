/* A search through the instances, a page at a time. */
#include "runtime/admin/instance_views.h"
#include "runtime/admin/message_scan.h"
#include "runtime/base/hint.h"
#include "runtime/base/text.h"
#include "runtime/engine/slice.h"
#include "runtime/engine/steering.h"
#include "runtime/instances/tracking.h"

#include <strings.h>

typedef enum { LIVE, ZOMBIES, ENDED, PART_COUNT } part;

typedef struct {
    hop_turn *turn;
    Twohop__Admin__ListInstances *cursor;
    const hop_queue *only; /* NULL for all components. */
    const char *state;     /* NULL for any. */
    bool has_part[PART_COUNT];
} scan;

static bool read_state(scan *self, hop_error *error) {
    const char *wanted = self->cursor->state;
    self->has_part[LIVE] = *wanted == '\0';
    self->has_part[ZOMBIES] = *wanted == '\0';
    self->has_part[ENDED] = *wanted == '\0' && self->cursor->has_ended_too;
    hop_hint hint = {.wanted = wanted};
    for (hop_phase phase = HOP_PHASE_READY; *wanted != '\0' && phase < HOP_PHASE_COUNT; phase++) {
        if (*hop_phase_pending_name(phase) == '\0')
            hop_hint_offer(&hint, hop_phase_name(phase));
        if (strcasecmp(hop_phase_name(phase), wanted) != 0)
            continue;
        self->state = hop_phase_name(phase);
        self->has_part[LIVE] = phase < HOP_PHASE_ZOMBIE;
        self->has_part[ZOMBIES] = phase == HOP_PHASE_ZOMBIE;
        self->has_part[ENDED] = phase > HOP_PHASE_ZOMBIE;
    }
    return *wanted == '\0' || self->state != NULL ||
           hop_error_set(error, HOP_INVALID,
                         "an instance has no state \"%.64s\". The states are: %s", wanted,
                         hop_hint_names(&hint));
}

/* With a key, the search stays within the records of that key. */
static bool stays_within_key(const scan *self, const hop_queue *queue, bool is_on_record) {
    Twohop__Admin__ListInstances *cursor = self->cursor;
    if (*cursor->key == '\0')
        return true;
    uint64_t high = hop_line_id_of(queue, cursor->key).high;
    if (!is_on_record && cursor->high < high)
        cursor->high = high;
    return cursor->high == high;
}

static bool next_live(const scan *self, hop_queue *queue, hop_found_instance *found) {
    Twohop__Admin__ListInstances *cursor = self->cursor;
    if (!hop_line_next(queue, self->turn->transaction, (hop_line_id){cursor->high, cursor->low},
                       &found->line))
        return false;
    found->instance = found->line.record->instance;
    cursor->high = found->line.id.high;
    cursor->low = found->line.id.low;
    return true;
}

static bool next_ended(const scan *self, hop_queue *queue, hop_found_instance *found) {
    Twohop__Admin__ListInstances *cursor = self->cursor;
    hop_tracking_place place = {cursor->high, cursor->low};
    found->instance =
        hop_tracking_next(queue, self->turn->transaction, cursor->part == ZOMBIES, &place);
    if (found->instance == NULL)
        return false;
    found->line = hop_line_open(queue, self->turn->transaction, found->instance->key);
    cursor->high = place.line;
    cursor->low = place.number;
    return true;
}

static bool next_in_part(const scan *self, hop_found_instance *found) {
    Twohop__Admin__ListInstances *cursor = self->cursor;
    hop_queue *queue = self->turn->engine->directory.queues[cursor->destination_index];
    if (!hop_queue_has_instances(queue) || (self->only != NULL && self->only != queue) ||
        cursor->part >= PART_COUNT || !self->has_part[cursor->part] ||
        !stays_within_key(self, queue, false))
        return false;
    bool is_found =
        cursor->part == LIVE ? next_live(self, queue, found) : next_ended(self, queue, found);
    if (!is_found || !stays_within_key(self, queue, true))
        return false;
    cursor->high += ++cursor->low == 0;
    return true;
}

static void go_to_next_part(Twohop__Admin__ListInstances *cursor) {
    cursor->high = 0;
    cursor->low = 0;
    cursor->part = cursor->part < ENDED ? cursor->part + 1 : LIVE;
    cursor->destination_index += cursor->part == LIVE;
}

/* Looks at one record, and returns whether it is a wanted instance. */
static bool step(const scan *self, hop_found_instance *found) {
    if (!next_in_part(self, found)) {
        go_to_next_part(self->cursor);
        return false;
    }
    return found->instance != NULL &&
           (self->state == NULL ||
            hop_text_equals(self->state, hop_phase_name(hop_phase_of(self->turn, &found->line,
                                                                     found->instance))));
}

void *hop_admin_list_instances(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    Twohop__Admin__ListInstances *cursor = HOP_NEW(turn->arena, Twohop__Admin__ListInstances);
    *cursor = *errand->request->list_instances;
    scan self = {.turn = turn, .cursor = cursor};
    if (*cursor->component != '\0')
        self.only = hop_admin_choose_component(turn, cursor->component, error);
    if ((*cursor->component != '\0' && self.only == NULL) || !read_state(&self, error))
        return NULL;

    Twohop__Admin__InstancePage *page =
        hop_arena_message(turn->arena, &twohop__admin__instance_page__descriptor);
    uint64_t page_size = cursor->page_size == 0 ? HOP_MOST_SLICE_STEPS : cursor->page_size;
    size_t end_index = turn->engine->directory.count;
    hop_slice slice = hop_slice_begin(turn, HOP_MOST_SCAN_STEPS);
    while (cursor->destination_index < end_index && page->n_instances < page_size &&
           hop_slice_step(&slice)) {
        hop_found_instance found;
        if (!step(&self, &found))
            continue;
        HOP_PUSH(turn->arena, page->instances, page->n_instances,
                 hop_admin_summarise_instance(turn, &found));
        if (cursor->limit != 0 && --cursor->limit == 0)
            cursor->destination_index = (uint32_t)end_index;
    }
    page->next = cursor->destination_index < end_index ? cursor : NULL;
    errand->rest_ms = hop_slice_rest_ms(&slice);
    return page;
}
