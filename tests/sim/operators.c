/* Operators who resubmit, edit and discard, often at the same moment, and not always wisely. */
#include "runtime/admin/admin.h"
#include "tests/sim/state.h"
#include "twohop/admin.pb-c.h"

#include <inttypes.h>

typedef struct {
    hop_task task;
    simulation *run;
    sim_happening action;
    sim_tag tag;
    hop_bytes request;
    const Twohop__Admin__Response *response;
} order;

static bool *permission_for(const order *self) {
    sim_message *message = self->run->model->messages[self->tag];
    if (self->action == SIM_EDIT)
        return &message->may_be_edited;
    return self->action == SIM_DISCARD ? &message->may_be_discarded : &message->may_be_resubmitted;
}

static void apply(hop_task *task, hop_turn *turn) {
    order *self = (order *)task;
    *permission_for(self) = true;
    self->response = hop_arena_unpack(&self->run->arena, &twohop__admin__response__descriptor,
                                      hop_admin_serve(turn, self->request));
}

static bool was_carried_out(const Twohop__Admin__Response *response) {
    if (response->kind_case == TWOHOP__ADMIN__RESPONSE__KIND_ACTIONS)
        return *response->actions->actions[0]->refusal == '\0';
    return response->kind_case == TWOHOP__ADMIN__RESPONSE__KIND_EVENT;
}

static void finish(hop_task *task, const hop_error *failure) {
    const order *self = (order *)task;
    sim_journal *journal = &self->run->journal;
    *permission_for(self) = false;
    if (failure != NULL || !was_carried_out(self->response))
        return;

    sim_note(journal, self->action, "m%" PRIu32, self->tag);
    const sim_message *message = self->run->model->messages[self->tag];
    sim_require(journal, self->action != SIM_DISCARD || message->stage == SIM_GONE,
                "m%" PRIu32 " is said to be discarded, but is still there", self->tag);
}

static hop_bytes pack_request(simulation *self, sim_happening action, char *id) {
    Twohop__Admin__Selection selection = TWOHOP__ADMIN__SELECTION__INIT;
    selection.ids = &id;
    selection.n_ids = 1;
    selection.force = !sim_mishap(self, 50);

    /* The new padding may move the payload out of its message, or back in. */
    Twohop__Admin__Edit__Assignment assignment = TWOHOP__ADMIN__EDIT__ASSIGNMENT__INIT;
    assignment.field = "padding";
    assignment.value = hop_arena_printf(&self->arena, "%0*d", sim_mishap(self, 50) ? 4000 : 4, 0);
    Twohop__Admin__Edit edit = TWOHOP__ADMIN__EDIT__INIT;
    edit.id = id;
    edit.assignments = (Twohop__Admin__Edit__Assignment *[]){&assignment};
    edit.n_assignments = 1;

    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    if (action == SIM_EDIT) {
        request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_EDIT_EVENT;
        request.edit_event = &edit;
    } else if (action == SIM_DISCARD) {
        request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_DISCARD_EVENTS;
        request.discard_events = &selection;
    } else {
        request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_RESUBMIT_EVENTS;
        request.resubmit_events = &selection;
    }
    return hop_arena_pack(&self->arena, &request.base);
}

static void give_order(simulation *self, sim_happening action, sim_tag tag) {
    char *id =
        hop_arena_printf(&self->arena, "%s", hop_id_format(self->model->messages[tag]->id).text);
    order *next = HOP_NEW(&self->arena, order);
    *next = (order){.task = {.apply = apply, .finish = finish},
                    .run = self,
                    .action = action,
                    .tag = tag,
                    .request = pack_request(self, action, id)};
    sim_submit(self, &next->task);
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
