/* An order for a few failed events, carried out at once; and the dry run of one for many. */
#include "runtime/admin/operations.h"
#include "runtime/engine/remedy.h"
#include "runtime/engine/slice.h"

#define MOST_IDS 256

typedef struct {
    hop_turn *turn;
    hop_remedy remedy;
    Twohop__Admin__Result *result;
} acting;

static void refuse(const acting *self, const char *id, const hop_error *error) {
    HOP_PUSH(self->turn->arena, self->result->refusals, self->result->n_refusals,
             hop_refusal_of(self->turn, id, error));
}

static void act_on(const acting *self, hop_event *event) {
    hop_changes changes = {0};
    hop_error error;
    if (!hop_remedy_apply(self->turn, &self->remedy, event,
                          self->result->done == 0 ? &changes : NULL, &error)) {
        refuse(self, hop_turn_id_of(self->turn, event->message), &error);
    } else if (self->result->done++ == 0) {
        self->result->changes = changes.items;
        self->result->n_changes = changes.count;
    }
}

static bool check_revision(const hop_event *event, const char *id, uint64_t revision,
                           hop_error *error) {
    return revision == 0 || event->revision == revision ||
           hop_error_set(error, HOP_CONFLICT,
                         "%s has been changed%s%s since you read it, so nothing is done. Read it "
                         "again, and repeat what is still needed",
                         id, *event->changed_by == '\0' ? "" : " by ", event->changed_by);
}

static bool act_on_ids(const acting *self, const Twohop__Admin__Act *act, hop_error *error) {
    if (act->n_ids > MOST_IDS)
        return hop_error_set(error, HOP_INVALID, "a request is past the limit of %d ids", MOST_IDS);
    hop_slice slice = hop_slice_begin(self->turn, MOST_IDS);
    for (size_t index = 0; index < act->n_ids && hop_slice_step(&slice); index++) {
        const char *id = act->ids[index];
        hop_event *event = hop_events_find_open(self->turn->transaction, id, error);
        if (event != NULL && check_revision(event, id, act->revision, error))
            act_on(self, event);
        else
            refuse(self, id, error);
    }
    return true;
}

static bool try_on_page(const acting *self, hop_errand *errand, hop_error *error) {
    const Twohop__Admin__Act *act = errand->request->act;
    hop_event_scan scan;
    if (!act->dry_run || act->search->state != HOP_STATE(OPEN))
        return hop_error_set(error, HOP_INVALID,
                             "a search takes a dry run on open events, or a batch");
    if (!hop_admin_begin_scan(errand, &scan, act->search, error))
        return false;
    hop_event_scan_freeze(&scan);
    self->result->frozen = hop_admin_rest_of(errand, &scan);

    hop_slice slice = hop_slice_begin(self->turn, HOP_MOST_SLICE_STEPS);
    while (!scan.has_ended && hop_slice_step(&slice)) {
        hop_event *event = hop_event_scan_step(&scan);
        if (event != NULL)
            act_on(self, event);
    }
    self->result->next = hop_admin_rest_of(errand, &scan);
    errand->rest_ms = hop_slice_rest_ms(&slice);
    return true;
}

void *hop_admin_act(hop_errand *errand, hop_error *error) {
    const Twohop__Admin__Act *act = errand->request->act;
    acting self = {.turn = errand->turn,
                   .remedy = {.order = act->order, .who = errand->who, .is_dry_run = act->dry_run},
                   .result =
                       hop_arena_message(errand->turn->arena, &twohop__admin__result__descriptor)};
    bool is_served =
        hop_order_check(self.turn, act->order, error) &&
        (act->search != NULL ? try_on_page(&self, errand, error) : act_on_ids(&self, act, error));
    return is_served ? self.result : NULL;
}
