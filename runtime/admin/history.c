/* The monitoring events and the audit log, by the page. Both are numbered in order, so they can be
 * read from either end. */
#include "runtime/admin/operations.h"
#include "runtime/engine/slice.h"
#include "runtime/events/observation_filter.h"
#include "runtime/recovery/audit.h"
#include "runtime/store/counter.h"
#include "runtime/store/record.h"

#include <stdlib.h>
#include <strings.h>

typedef struct {
    hop_errand *errand;
    Twohop__Admin__Browse *rest;
    hop_slice slice;
    uint64_t found_count;
} browsing;

static browsing begin(hop_errand *errand, const Twohop__Admin__Browse *browse, hop_key_kind kind,
                      hop_counter counter) {
    hop_turn *turn = errand->turn;
    browsing self = {.errand = errand,
                     .rest = HOP_NEW(turn->arena, Twohop__Admin__Browse),
                     .slice = hop_slice_begin(turn, HOP_MOST_SLICE_STEPS)};
    *self.rest = *browse;
    if (browse->high == 0)
        self.rest->high = hop_counter_get(turn->transaction, counter);
    self.rest->low = hop_index_next(turn->transaction, HOP_KEY(kind, browse->low));
    return self;
}

static bool has_ended(const browsing *self) {
    return self->rest->low == 0 || self->rest->low > self->rest->high;
}

/* Returns 0 at the end of the page. */
static uint64_t next_number(browsing *self) {
    Twohop__Admin__Browse *rest = self->rest;
    if (has_ended(self) || (rest->page_size != 0 && self->found_count == rest->page_size) ||
        !hop_slice_step(&self->slice))
        return 0;
    return rest->is_oldest_first ? rest->low++ : rest->high--;
}

static void count_found(browsing *self) {
    self->found_count++;
    if (self->rest->limit != 0 && --self->rest->limit == 0)
        self->rest->low = 0;
}

/* Returns where the next page starts, or NULL. */
static Twohop__Admin__Browse *end(const browsing *self) {
    self->errand->rest_ms = hop_slice_rest_ms(&self->slice);
    return has_ended(self) ? NULL : self->rest;
}

void *hop_admin_list_observations(hop_errand *errand, hop_error *error) {
    hop_turn *turn = errand->turn;
    const Twohop__Admin__Browse *browse = errand->request->list_observations;
    const hop_filter *filter = hop_observation_filter_parse(
        *browse->where == '\0' ? "TRUE" : browse->where, turn->arena, error);
    if (filter == NULL)
        return NULL;

    Twohop__Admin__ObservationPage *page =
        hop_arena_message(turn->arena, &twohop__admin__observation_page__descriptor);
    browsing self = begin(errand, browse, HOP_KEY_OBSERVATION, HOP_COUNTER_OBSERVATIONS);
    for (uint64_t number; (number = next_number(&self)) != 0;) {
        hop_observation *observation = hop_observations_get(turn->transaction, number);
        if (observation == NULL || !hop_observation_matches(observation, filter, turn->now.wall_ms))
            continue;
        HOP_PUSH(turn->arena, page->observations, page->n_observations,
                 hop_admin_show_observation(turn, observation));
        count_found(&self);
    }
    page->next = end(&self);
    return page;
}

/* A failed event's story has the batch that last took it, of which it may have no entry. */
typedef struct {
    const char *subject;
    uint64_t batch;
    uint64_t batch_of_event;
} audit_topic;

static audit_topic read_topic(hop_transaction *transaction, const char *subject) {
    hop_error ignored;
    const hop_event *event = hop_events_find(transaction, subject, &ignored);
    audit_topic topic = {.subject = subject, .batch_of_event = event == NULL ? 0 : event->batch};
    if (strspn(subject, "0123456789") == strlen(subject))
        topic.batch = strtoull(subject, NULL, 10);
    return topic;
}

static bool is_about(const hop_audit_entry *entry, audit_topic topic) {
    if (*topic.subject == '\0')
        return !entry->is_minor;
    return strcasecmp(entry->subject, topic.subject) == 0 ||
           (entry->batch != 0 && (entry->batch == topic.batch ||
                                  (entry->batch == topic.batch_of_event && !entry->is_minor)));
}

void *hop_admin_list_audit(hop_errand *errand, hop_error *error) {
    (void)error;
    hop_turn *turn = errand->turn;
    const Twohop__Admin__Browse *browse = errand->request->list_audit;
    audit_topic topic = read_topic(turn->transaction, browse->where);
    Twohop__Admin__AuditPage *page =
        hop_arena_message(turn->arena, &twohop__admin__audit_page__descriptor);
    browsing self = begin(errand, browse, HOP_KEY_AUDIT, HOP_COUNTER_AUDIT);
    for (uint64_t number; (number = next_number(&self)) != 0;) {
        hop_audit_entry *entry = hop_audit_get(turn->transaction, number);
        if (entry == NULL || !is_about(entry, topic))
            continue;
        HOP_PUSH(turn->arena, page->entries, page->n_entries, entry);
        count_found(&self);
    }
    page->next = end(&self);
    return page;
}
