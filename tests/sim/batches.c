/* Operators' batches. The model lets one take only what had failed when it began, and has not
 * changed since. When it is done, it must have taken or refused all of that. */
#include "tests/sim/state.h"

#include <inttypes.h>

#define MOST_BATCHES 61 /* Each has a bit. */
/* Past any other, and a multiple of 3. With its number, the edit of each batch can be seen. */
#define FIRST_PADDING_SIZE 4002

typedef struct {
    sim_errand errand;
    sim_happening action;
    /* Of each message as its turn began: one more than its attempts if it was failed, else 0. */
    uint64_t *failed_at;
    size_t message_count;
} starting;

static uint64_t bit_of(const Twohop__Remedy__Batch *batch) {
    return UINT64_C(1) << batch->id;
}

static void note_failed(sim_errand *errand) {
    starting *self = (starting *)errand;
    const sim_model *model = errand->run->model;
    self->message_count = model->count;
    self->failed_at = HOP_NEW_ARRAY(&errand->run->arena, uint64_t, model->count);
    for (sim_tag tag = 1; tag < model->count; tag++)
        if (model->messages[tag]->stage == SIM_FAILED)
            self->failed_at[tag] = model->messages[tag]->attempts + 1;
}

static uint64_t *batches_that(sim_model *model, sim_happening action) {
    if (action == SIM_EDIT)
        return &model->editing_batches;
    return action == SIM_DISCARD ? &model->discarding_batches : &model->resubmitting_batches;
}

/* What failed in the very turn of its start may have done so before that, or after. */
static void conclude_start(sim_errand *errand, const Twohop__Admin__Response *response) {
    const starting *self = (starting *)errand;
    sim_model *model = errand->run->model;
    if (response == NULL)
        return;
    uint64_t bit = bit_of(response->batch);
    sim_note(model->journal, SIM_BATCH, "%" PRIu64 ": %s", response->batch->id,
             response->batch->description);
    *batches_that(model, self->action) |= bit;
    for (sim_tag tag = 1; tag < model->count; tag++) {
        sim_message *message = model->messages[tag];
        bool is_spared = self->action == SIM_EDIT && message->outlet != SIM_NO_OUTLET;
        if (message->stage != SIM_FAILED || is_spared)
            continue;
        message->batch_permits |= bit;
        if (tag < self->message_count && self->failed_at[tag] == message->attempts + 1)
            message->batch_debts |= bit;
    }
}

/* The model could not follow an edit into the copy that the link makes. */
static void start(simulation *self, sim_happening action) {
    starting *next = HOP_NEW(&self->arena, starting);
    *next = (starting){.errand = {.prepare = note_failed, .conclude = conclude_start},
                       .action = action};
    Twohop__Remedy__Search search = TWOHOP__REMEDY__SEARCH__INIT;
    if (next->action == SIM_EDIT)
        search.where = "destination NOT LIKE 'import.%'";
    Twohop__Admin__Start asked = TWOHOP__ADMIN__START__INIT;
    asked.search = &search;
    asked.order = sim_order_of(self, next->action, FIRST_PADDING_SIZE + 3 * ++self->batch_count);
    asked.interval_ns = sim_mishap(self, 70) ? (1 + sim_below(self, 2000)) * HOP_NS_PER_MS : 0;

    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_START_BATCH;
    request.start_batch = &asked;
    sim_ask(self, &next->errand, &request);
}

static void conclude_look(sim_errand *errand, const Twohop__Admin__Response *response) {
    sim_model *model = errand->run->model;
    const Twohop__Remedy__Batch *batch = response == NULL ? NULL : response->batch;
    if (batch == NULL || batch->phase < TWOHOP__REMEDY__BATCH__PHASE__DONE)
        return;
    bool is_done = batch->phase == TWOHOP__REMEDY__BATCH__PHASE__DONE;
    sim_note(model->journal, is_done ? SIM_FINISHED_BATCH : SIM_CANCELLED_BATCH, "%" PRIu64,
             batch->id);
    uint64_t left_count = 0;
    for (sim_tag tag = 1; tag < model->count; tag++) {
        left_count += (model->messages[tag]->batch_debts & bit_of(batch)) != 0;
        model->messages[tag]->batch_permits &= ~bit_of(batch);
    }
    sim_require(model->journal, !is_done || left_count <= batch->refused,
                "batch %" PRIu64 " has passed over %" PRIu64 " events", batch->id, left_count);
    sim_require(model->journal, batch->done + batch->refused <= batch->total,
                "batch %" PRIu64 " has taken more than it counted", batch->id);
}

static void look_or_cancel(simulation *self) {
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = sim_mishap(self, 25) ? TWOHOP__ADMIN__REQUEST__KIND_CANCEL_BATCH
                                             : TWOHOP__ADMIN__REQUEST__KIND_FOLLOW_BATCH;
    request.follow_batch = 1 + sim_below(self, self->batch_count);
    sim_errand *next = HOP_NEW(&self->arena, sim_errand);
    next->conclude = conclude_look;
    sim_ask(self, next, &request);
}

void sim_discard_all(simulation *self) {
    start(self, SIM_DISCARD);
}

void sim_tend_batches(simulation *self) {
    static const sim_happening actions[] = {SIM_RESUBMISSION, SIM_RESUBMISSION, SIM_DISCARD,
                                            SIM_EDIT};
    if (self->model->failed_count > 0 && self->batch_count < MOST_BATCHES && sim_mishap(self, 40))
        start(self, actions[sim_below(self, HOP_COUNT(actions))]);
    else if (self->batch_count > 0)
        look_or_cancel(self);
}
