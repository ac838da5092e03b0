/* Operators who resubmit and discard failed events, and move and delete messages. */
#include "runtime/base/text.h"
#include "tests/sim/messaging/state.h"

typedef struct {
    sim_errand errand;
    sim_happening action;
    sim_strand *strand;
    uint32_t target; /* Of a move. */
} order;

static void conclude(sim_errand *errand, const Twohop__Admin__Response *response) {
    const order *self = (order *)errand;
    sim_ledger *ledger = &errand->run->messaging->ledger;
    sim_strand *strand = self->strand;
    strand->is_ordered_about = false;
    bool is_for_event = self->action == SIM_RESUBMISSION || self->action == SIM_DISCARD;
    if (response == NULL ||
        (is_for_event ? response->result->done : response->message_result->done) == 0)
        return;
    sim_note(ledger->journal, self->action, "m%" PRIu32 " (id %" PRIu64 ")", strand->letter->tag,
             strand->id);
    ledger_cancel_remote(ledger, strand);
    strand->must_go = self->action == SIM_DISCARD || self->action == SIM_DELETION;
    strand->is_deleted = self->action == SIM_DELETION;
    strand->is_failed_event = false;
    strand->is_resubmitted |= is_for_event;
    if (self->action == SIM_MOVE)
        strand->place = self->target;
}

/* Returns NULL if there is no strand to give one for. */
static order *new_order(simulation *self, bool is_for_event) {
    const sim_ledger *ledger = &self->messaging->ledger;
    size_t start = sim_below(self, ledger->strand_count + 1);
    for (size_t count = 0; count < ledger->strand_count; count++) {
        sim_strand *strand = ledger->strands[(start + count) % ledger->strand_count];
        if (strand->id == 0 || strand->is_failed_event != is_for_event || strand->is_ordered_about)
            continue;
        strand->is_ordered_about = true;
        order *made = HOP_NEW(&self->arena, order);
        *made = (order){.errand.conclude = conclude, .strand = strand};
        return made;
    }
    return NULL;
}

void sim_mend_event(simulation *self) {
    order *next = new_order(self, true);
    if (next == NULL)
        return;
    next->action = sim_mishap(self, 70) ? SIM_RESUBMISSION : SIM_DISCARD;
    hop_id_text id = hop_id_format((hop_id){next->strand->id_run, next->strand->id});
    Twohop__Admin__Act act = TWOHOP__ADMIN__ACT__INIT;
    act.order = sim_order_of(self, next->action, 0);
    act.ids = (char *[]){id.text};
    act.n_ids = 1;
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_ACT;
    request.act = &act;
    sim_ask(self, &next->errand, &request);
}

/* The ledger could not tell apart two strands of one letter that are on a link at once. */
static bool may_move(const sim_strand *strand, const hop_destination_model *target) {
    bool may_reach_link =
        target->kind == HOP_DESTINATION_TOPIC || hop_text_equals(target->name, "queue.strict");
    return strand->role == SIM_ITSELF && !strand->letter->is_request &&
           !(may_reach_link && (strand->is_copy || strand->is_remote));
}

void sim_shift_message(simulation *self) {
    order *next = new_order(self, false);
    if (next == NULL)
        return;
    const sim_survey *survey = &self->messaging->ledger.survey;
    const hop_destination_model *target = sim_pick_destination(self, sim_takes_letters);
    next->action = may_move(next->strand, target) && sim_mishap(self, 80) ? SIM_MOVE : SIM_DELETION;
    next->target = survey_named(survey, target->name);

    hop_id_text id = hop_id_format((hop_id){next->strand->id_run, next->strand->id});
    Twohop__Admin__Selection selection = TWOHOP__ADMIN__SELECTION__INIT;
    selection.destination = survey_place(survey, next->strand->place)->name;
    selection.ids = (char *[]){id.text};
    selection.n_ids = 1;
    Twohop__Admin__MessageOrder asked = TWOHOP__ADMIN__MESSAGE_ORDER__INIT;
    asked.selection = &selection;
    if (next->action == SIM_MOVE)
        asked.destination = (char *)target->name;
    else
        asked.action = TWOHOP__ADMIN__MESSAGE_ORDER__ACTION__DELETE;
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_ACT_ON_MESSAGES;
    request.act_on_messages = &asked;
    sim_ask(self, &next->errand, &request);
}
