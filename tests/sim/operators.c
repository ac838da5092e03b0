/* Operators who resubmit, edit, discard and pause, often at the same moment, and not always wisely.
 */
#include "runtime/admin/admin.h"
#include "tests/sim/state.h"

#include <inttypes.h>

static void apply(hop_task *task, hop_turn *turn) {
    sim_errand *self = (sim_errand *)task;
    if (self->prepare != NULL)
        self->prepare(self);
    self->response = hop_arena_unpack(&self->run->arena, &twohop__admin__response__descriptor,
                                      hop_admin_serve(turn, self->request));
}

static void finish(hop_task *task, const hop_error *failure) {
    sim_errand *self = (sim_errand *)task;
    bool is_served =
        failure == NULL && self->response->kind_case != TWOHOP__ADMIN__RESPONSE__KIND_REFUSAL;
    self->conclude(self, is_served ? self->response : NULL);
}

void sim_ask(simulation *self, sim_errand *errand, const Twohop__Admin__Request *request) {
    errand->task = (hop_task){.apply = apply, .finish = finish};
    errand->run = self;
    errand->request = hop_arena_pack(&self->arena, &request->base);
    sim_submit(self, &errand->task);
}

/* ---- Pausing */

typedef struct {
    sim_errand errand;
    Twohop__Admin__Pause pause;
} switching;

/* A suspect that has been taken already still runs. */
static void conclude_pause(sim_errand *errand, const Twohop__Admin__Response *response) {
    const Twohop__Admin__Pause *pause = &((switching *)errand)->pause;
    if (response == NULL || !pause->all)
        return;
    sim_note(&errand->run->journal, SIM_PAUSE, "of all %s", pause->resumes ? "ends" : "begins");
    errand->run->model->deliveries_left = pause->resumes ? UINT64_MAX : 1;
}

/* `name` is NULL for all. */
static void set_paused(simulation *self, const char *const *name, bool resumes) {
    switching *next = HOP_NEW(&self->arena, switching);
    *next = (switching){.errand.conclude = conclude_pause, .pause = TWOHOP__ADMIN__PAUSE__INIT};
    next->pause.all = name == NULL;
    next->pause.destinations = (char **)name;
    next->pause.n_destinations = name != NULL;
    next->pause.resumes = resumes;
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_PAUSE;
    request.pause = &next->pause;
    sim_ask(self, &next->errand, &request);
}

void sim_resume_all(simulation *self) {
    set_paused(self, NULL, true);
}

void sim_pause(simulation *self) {
    const hop_assembly *assembly = self->assembly;
    if (sim_mishap(self, 60))
        sim_resume_all(self);
    else if (sim_mishap(self, 50))
        set_paused(self, NULL, false);
    else
        set_paused(self, &assembly->destinations[sim_below(self, assembly->destination_count)].name,
                   false);
}

/* ---- Orders for one event */

typedef struct {
    sim_errand errand;
    sim_happening action;
    sim_tag tag;
} order;

static bool *permission_for(const order *self) {
    sim_message *message = self->errand.run->model->messages[self->tag];
    if (self->action == SIM_EDIT)
        return &message->may_be_edited;
    return self->action == SIM_DISCARD ? &message->may_be_discarded : &message->may_be_resubmitted;
}

static void permit(sim_errand *errand) {
    *permission_for((order *)errand) = true;
}

static void conclude_order(sim_errand *errand, const Twohop__Admin__Response *response) {
    const order *self = (order *)errand;
    sim_journal *journal = &errand->run->journal;
    *permission_for(self) = false;
    if (response == NULL || response->result->done == 0)
        return;

    sim_note(journal, self->action, "m%" PRIu32, self->tag);
    sim_message *message = errand->run->model->messages[self->tag];
    model_release_from_batches(message);
    sim_require(journal, self->action != SIM_DISCARD || message->stage == SIM_GONE,
                "m%" PRIu32 " is said to be discarded, but is still there", self->tag);
}

Twohop__Remedy__Order *sim_order_of(simulation *self, sim_happening action, size_t padding_size) {
    Twohop__Remedy__Order *made =
        hop_arena_message(&self->arena, &twohop__remedy__order__descriptor);
    made->force = !sim_mishap(self, 50);
    if (action != SIM_EDIT) {
        made->action = action == SIM_DISCARD ? TWOHOP__REMEDY__ORDER__ACTION__DISCARD
                                             : TWOHOP__REMEDY__ORDER__ACTION__RESUBMIT;
        return made;
    }
    Twohop__Remedy__Order__Assignment *assignment =
        hop_arena_message(&self->arena, &twohop__remedy__order__assignment__descriptor);
    assignment->field = "padding";
    assignment->value = hop_arena_printf(&self->arena, "%0*d", (int)padding_size / 3 * 4, 0);
    HOP_PUSH(&self->arena, made->assignments, made->n_assignments, assignment);
    return made;
}

/* The new padding may move the payload out of its message, or back in. */
static void give_order(simulation *self, sim_happening action, sim_tag tag) {
    hop_id_text id = hop_id_format(self->model->messages[tag]->id);
    Twohop__Admin__Act act = TWOHOP__ADMIN__ACT__INIT;
    act.order = sim_order_of(self, action, sim_mishap(self, 50) ? 3000 : 3);
    act.ids = (char *[]){id.text};
    act.n_ids = 1;
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_ACT;
    request.act = &act;

    order *next = HOP_NEW(&self->arena, order);
    *next = (order){
        .errand = {.prepare = permit, .conclude = conclude_order}, .action = action, .tag = tag};
    sim_ask(self, &next->errand, &request);
}

/* Returns 0 if there is none. */
static sim_tag find_in_stage(simulation *self, sim_stage stage) {
    const sim_model *model = self->model;
    uint64_t start = sim_below(self, model->count);
    for (uint64_t count = 0; count < model->count; count++) {
        sim_tag tag = (sim_tag)((start + count) % model->count);
        if (model->messages[tag]->stage == stage)
            return tag;
    }
    return 0;
}

static sim_happening choose_action(simulation *self, sim_tag tag) {
    if (self->is_calm)
        return self->model->messages[tag]->is_malformed || sim_below(self, 8) == 0
                   ? SIM_DISCARD
                   : SIM_RESUBMISSION;
    /* The model could not follow an edit into the copy that the link makes. */
    if (sim_mishap(self, 5) && !self->model->messages[tag]->is_for_link)
        return SIM_EDIT;
    return sim_mishap(self, 25) ? SIM_DISCARD : SIM_RESUBMISSION;
}

void sim_operate(simulation *self) {
    sim_tag tag = find_in_stage(self, sim_mishap(self, 10) ? SIM_WAITING : SIM_FAILED);
    if (tag == 0)
        return;
    do
        give_order(self, choose_action(self, tag), tag);
    while (sim_mishap(self, 25));
}
