/* The backout queue, and an operator who mends and moves all that it has. */
#include "tests/sim/broker/state.h"

#include <inttypes.h>

static hop_shelf *shelf_of(const simulation *self) {
    return hop_inlet_shelf(sim_broker_inlet(self));
}

void sim_empty_shelf(simulation *self) {
    sim_broker *broker = self->broker;
    for (sim_copy *copy = broker->copies; copy < broker->copies + broker->copy_count; copy++) {
        if (copy->place != SIM_ON_SHELF)
            continue;
        copy->place = SIM_BACKED_OUT;
        copy->is_redelivered = true;
    }
}

void sim_lose_shelf(simulation *self) {
    sim_empty_shelf(self);
    hop_shelf_fail(shelf_of(self), self->broker->served.opening, "it is cut");
    self->broker->served.opening = 0;
}

static void hear_removals(simulation *self) {
    hop_arrivals *removed = hop_shelf_removed(shelf_of(self));
    for (const hop_arrival *arrival = removed->first; arrival != NULL; arrival = arrival->next) {
        if (arrival->connection != self->broker->served.opening)
            continue;
        sim_copy *copy = &self->broker->copies[arrival->tag];
        sim_note(&self->journal, SIM_RECOVERY, "of m%" PRIu32, copy->tag);
        sim_let_go(self, copy);
    }
    hop_arrivals_free(removed);
}

void sim_serve_shelf(simulation *self) {
    sim_broker *broker = self->broker;
    hear_removals(self);
    hop_shelf_wishes wishes = hop_shelf_wishes_of(shelf_of(self));
    if (wishes.round == 0 || wishes.opening != broker->served.opening)
        sim_empty_shelf(self);
    bool is_new = wishes.round != 0 && memcmp(&wishes, &broker->served, sizeof wishes) != 0;
    broker->served = wishes;
    if (!is_new)
        return;
    hop_arrivals fetched = {0};
    for (size_t index = 0; index < broker->copy_count; index++) {
        if (broker->copies[index].place != SIM_BACKED_OUT)
            continue;
        broker->copies[index].place = SIM_ON_SHELF;
        hop_arrivals_push(&fetched, sim_arrival_of(self, index, wishes.opening));
    }
    hop_shelf_fill(shelf_of(self), wishes, &fetched, false);
}

static void conclude_move(sim_errand *errand, const Twohop__Admin__Response *response) {
    errand->run->broker->selection = response == NULL ? NULL : response->message_result->next;
    errand->run->broker->is_moving = false;
}

void sim_recover(simulation *self) {
    sim_broker *broker = self->broker;
    if (broker->is_moving)
        return;
    Twohop__Admin__Selection all = TWOHOP__ADMIN__SELECTION__INIT;
    all.destination = (char *)sim_broker_export(self)->amqp->backout_name;
    Twohop__Remedy__Order edit = TWOHOP__REMEDY__ORDER__INIT;
    edit.operation = "Run";
    Twohop__Admin__MessageOrder order = TWOHOP__ADMIN__MESSAGE_ORDER__INIT;
    order.selection = broker->selection != NULL ? broker->selection : &all;
    order.edit = &edit;
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_ACT_ON_MESSAGES;
    request.act_on_messages = &order;

    sim_errand *errand = HOP_NEW(&self->arena, sim_errand);
    errand->conclude = conclude_move;
    broker->is_moving = true;
    sim_ask(self, errand, &request);
}
