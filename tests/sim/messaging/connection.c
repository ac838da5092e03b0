/* The way between the sessions and the engine, which loses, delays and repeats frames. The ledger
 * hears all that the engine says, and a client only what arrives. */
#include "runtime/base/text.h"
#include "runtime/engine/conversation.h"
#include "runtime/schema/terms.h"
#include "runtime/schema/wire_headers.h"
#include "tests/sim/messaging/state.h"

#define STEP(kind) TWOHOP__WIRE__STEP__KIND_##kind
#define LOSS_PERCENT 3
#define MOST_REMEMBERED 8

static bool is_lost(simulation *self) {
    if (!sim_mishap(self, LOSS_PERCENT) && self->commits_to_live != 0)
        return false;
    sim_note(&self->journal, SIM_LOST_FRAME, "of a session");
    return true;
}

/* ---- Deliveries */

static sim_handout *note_delivery(simulation *self, sim_tenure *tenure,
                                  const Twohop__Wire__Deliveries__Delivery *delivery) {
    hop_bytes headers = {0};
    hop_id id = {0};
    sim_require(&self->journal,
                hop_id_parse(delivery->id, &id) &&
                    hop_headers_of_wire(delivery->message, &self->arena, &headers, &(hop_error){0}),
                "the delivery of \"%s\" has a wrong id or header", delivery->id);
    sim_handout *handout = HOP_NEW(&self->arena, sim_handout);
    *handout = (sim_handout){
        .find =
            survey_identify(headers, hop_bytes_of_field(delivery->message->payload), &self->arena),
        .source = hop_arena_printf(&self->arena, "%s", delivery->message->export_name),
        .lease = &tenure->lease,
        .token = delivery->token,
        .number = ++tenure->sent_count,
        .is_flagged = delivery->redelivered};
    handout->find.id = id.number;
    ledger_hand_out(&self->messaging->ledger, handout);
    return handout;
}

static void take_deliveries(simulation *self, const Twohop__Wire__Deliveries *frame) {
    sim_tenure *tenure = NULL;
    for (size_t index = 0; index < self->messaging->tenure_count; index++)
        if (self->messaging->tenures[index]->lease.id == frame->lease)
            tenure = self->messaging->tenures[index];
    sim_require(&self->journal, tenure != NULL, "deliveries go to no lease");
    if (tenure == NULL)
        return;
    sim_require(&self->journal,
                frame->first_number == tenure->sent_count + 1 &&
                    tenure->sent_count + frame->n_deliveries <= tenure->allowed_through,
                "deliveries are misnumbered, or more than were allowed");
    bool arrives = !is_lost(self) && frame->first_number == tenure->arrived_count + 1;
    for (size_t index = 0; index < frame->n_deliveries; index++) {
        sim_handout *handout = note_delivery(self, tenure, frame->deliveries[index]);
        if (arrives)
            HOP_PUSH(&self->arena, tenure->held, tenure->held_count, handout);
        tenure->arrived_count += arrives;
    }
}

/* ---- Leases */

static void resolve_doubt(simulation *self, sim_session *session, uint64_t committed_through) {
    sim_exchange *commit = session->in_doubt;
    bool is_committed = commit->request->step->commit->number <= committed_through;
    sim_note(&self->journal, is_committed ? SIM_DOUBT_COMMITTED : SIM_DOUBT_UNCOMMITTED, "of %s",
             session->producer);
    sim_require(&self->journal, is_committed == commit->has_taken_effect,
                "%s is misinformed of its commit", session->producer);
    commit->is_disowned = !is_committed;
    session->in_doubt = NULL;
}

/* A client heeds only the answer to its latest request. */
static void take_lease(simulation *self, const sim_exchange *attach,
                       const Twohop__Wire__Lease *lease) {
    sim_session *session = attach->session;
    sim_tenure *tenure = HOP_NEW(&self->arena, sim_tenure);
    tenure->lease = (sim_lease){.id = lease->id,
                                .heard_ms = session->attached_ms,
                                .is_shaken = attach != session->latest_attach};
    HOP_PUSH(&self->arena, session->tenures, session->tenure_count, tenure);
    HOP_PUSH(&self->arena, self->messaging->tenures, self->messaging->tenure_count, tenure);
    if (is_lost(self) || session->tenure != NULL || attach != session->latest_attach)
        return;
    session->tenure = tenure;
    if (session->in_doubt != NULL)
        resolve_doubt(self, session, lease->committed_through);
}

/* ---- Steps */

static void see_commit(simulation *self, sim_exchange *commit) {
    sim_require(&self->journal, !commit->is_disowned && !commit->has_taken_effect,
                "a commit of %s takes effect too late, or twice", commit->session->producer);
    commit->has_taken_effect = true;
    if (commit->handout_count > 0)
        sim_note(&self->journal, commit->letter_count > 0 ? SIM_TRANSACTION : SIM_ACKNOWLEDGEMENT,
                 "of %s", commit->session->producer);
    for (size_t index = 0; index < commit->handout_count; index++) {
        sim_strand *strand = commit->handouts[index]->strand;
        sim_require(&self->journal, strand->handout == commit->handouts[index] && !strand->is_gone,
                    "m%" PRIu32 " is acknowledged by one who has lost it", strand->letter->tag);
        strand->must_go = true;
    }
    for (size_t index = 0; index < commit->letter_count; index++)
        ledger_store(&self->messaging->ledger, commit->letters[index]);
    self->messaging->ledger.has_news = true;
}

static void see_subscription(simulation *self, const sim_exchange *exchange, const char *name) {
    const Twohop__Wire__Step__Subscribe *wish = exchange->request->step->subscribe;
    bool is_durable = *wish->durable_name != '\0';
    if (!is_durable && strchr(name, '~') == NULL)
        return;
    name = hop_arena_printf(&self->arena, "%s", name);
    sim_note(&self->journal, is_durable ? SIM_DURABLE_SUBSCRIPTION : SIM_OWN_DESTINATION, "%s",
             name);
    ledger_grant(&self->messaging->ledger,
                 (sim_grant){.name = name,
                             .filter = wish->filter,
                             .owner = is_durable ? NULL : &exchange->tenure->lease});
    if (hop_text_starts_with(name, HOP_TEMPORARY_QUEUE_PREFIX))
        self->messaging->temporary_queue = name;
}

static void see_effect(simulation *self, sim_exchange *exchange,
                       const Twohop__Wire__Stepped *reply) {
    const Twohop__Wire__Step *step = exchange->request->step;
    if (step->kind_case == STEP(COMMIT)) {
        see_commit(self, exchange);
    } else if (step->kind_case == STEP(SUBSCRIBE)) {
        see_subscription(self, exchange, reply->destination);
    } else if (step->kind_case == STEP(UNSUBSCRIBE)) {
        sim_note(&self->journal, SIM_UNSUBSCRIPTION, "%s", step->unsubscribe);
        ledger_revoke(&self->messaging->ledger, step->unsubscribe);
    } else if (step->kind_case == STEP(CLOSE)) {
        exchange->tenure->lease.is_closed = true;
    } else if (step->kind_case == STEP(ROLL_BACK)) {
        for (size_t index = 0; index < exchange->handout_count; index++)
            exchange->handouts[index]->must_be_charged = true;
    }
}

/* The commit has had no effect, so the client still holds what it was to acknowledge. */
static void keep_holding(simulation *self, const sim_exchange *exchange) {
    sim_tenure *tenure = exchange->tenure;
    if (tenure == NULL || exchange->request->step->kind_case != STEP(COMMIT))
        return;
    for (size_t index = 0; index < exchange->handout_count; index++)
        HOP_PUSH(&self->arena, tenure->held, tenure->held_count, exchange->handouts[index]);
}

static void give_lease_up(const sim_exchange *exchange) {
    if (exchange->session->tenure == exchange->tenure)
        exchange->session->tenure = NULL;
}

static void take_stepped(simulation *self, sim_exchange *exchange,
                         const Twohop__Wire__Stepped *reply) {
    bool has_effect = *reply->refusal == '\0' && *reply->wait_reason == '\0';
    sim_require(&self->journal, reply->delivered_through == exchange->tenure->sent_count,
                "a reply miscounts the deliveries before it");
    if (has_effect)
        see_effect(self, exchange, reply);
    else
        sim_note(&self->journal, *reply->refusal == '\0' ? SIM_PUSH_BACK : SIM_REFUSAL, "%s%s",
                 reply->refusal, reply->wait_reason);
    if (is_lost(self))
        return;
    if (exchange->session->in_doubt == exchange)
        exchange->session->in_doubt = NULL;
    if (!has_effect)
        keep_holding(self, exchange);
    if (reply->delivered_through > exchange->tenure->arrived_count)
        give_lease_up(exchange);
}

static void take_problem(simulation *self, const sim_exchange *exchange,
                         Twohop__Wire__Problem__Code code) {
    if (code == TWOHOP__WIRE__PROBLEM__CODE__FORGOTTEN) {
        exchange->session->is_over = true;
    } else if (code == TWOHOP__WIRE__PROBLEM__CODE__LEASE_LOST) {
        sim_note(&self->journal, SIM_LOST_LEASE, "of %s", exchange->session->producer);
        sim_require(&self->journal,
                    ledger_may_have_ended(&self->messaging->ledger, &exchange->tenure->lease),
                    "%s has lost its lease for no reason", exchange->session->producer);
        give_lease_up(exchange);
    } else if (!is_lost(self)) {
        if (exchange->session->in_doubt == exchange)
            exchange->session->in_doubt = NULL;
        keep_holding(self, exchange);
    }
}

static void take_reply(void *argument, hop_bytes peer, const Twohop__Wire__Reply *reply) {
    (void)peer;
    simulation *self = argument;
    if (reply->kind_case == TWOHOP__WIRE__REPLY__KIND_DELIVERIES) {
        take_deliveries(self, reply->deliveries);
        return;
    }
    sim_exchange *exchange = self->messaging->exchanges[reply->tag - 1];
    if (reply->kind_case == TWOHOP__WIRE__REPLY__KIND_LEASE)
        take_lease(self, exchange, reply->lease);
    else if (reply->kind_case == TWOHOP__WIRE__REPLY__KIND_STEPPED)
        take_stepped(self, exchange, reply->stepped);
    else
        take_problem(self, exchange, reply->problem->code);
}

/* ---- Requests */

sim_exchange *sim_new_exchange(simulation *self, sim_session *session) {
    sim_messaging *messaging = self->messaging;
    sim_exchange *exchange = HOP_NEW(&self->arena, sim_exchange);
    exchange->session = session;
    exchange->tenure = session->tenure;
    exchange->request = hop_arena_message(&self->arena, &twohop__wire__request__descriptor);
    HOP_PUSH(&self->arena, messaging->exchanges, messaging->exchange_count, exchange);
    exchange->request->tag = messaging->exchange_count;
    return exchange;
}

static void hear_attach(simulation *self, const sim_exchange *attach) {
    sim_session *session = attach->session;
    session->latest_attach = attach;
    session->attached_ms = self->clock.steady_ms;
    for (size_t index = 0; index < session->tenure_count; index++)
        session->tenures[index]->lease.is_shaken = true;
}

static void hear_step(simulation *self, const sim_exchange *exchange) {
    const Twohop__Wire__Step *step = exchange->request->step;
    sim_tenure *tenure = exchange->tenure;
    bool is_next = step->number == ++tenure->heard_count;
    tenure->lease.is_shaken = ledger_may_have_ended(&self->messaging->ledger, &tenure->lease) ||
                              !is_next || step->kind_case == STEP(CLOSE);
    tenure->lease.heard_ms = self->clock.steady_ms;
    if (is_next) {
        tenure->allowed_through = step->allowed_through;
        tenure->lease.received_through = step->received_through;
    }
    for (size_t index = 0; index < exchange->handout_count; index++)
        exchange->handouts[index]->is_given_back |= step->kind_case != STEP(COMMIT);
}

static void arrive(simulation *self, const sim_exchange *exchange) {
    if (exchange->tenure == NULL)
        hear_attach(self, exchange);
    else
        hear_step(self, exchange);
    hop_outlet outlet = {take_reply, self, hop_bytes_of_text(exchange->session->producer)};
    hop_engine_converse(self->engine, exchange->request, outlet);
    self->turn_due_ms = 0;
}

void sim_transmit(simulation *self, sim_exchange *exchange) {
    if (!is_lost(self))
        arrive(self, exchange);
}

/* If it was lost, it now comes late. */
void sim_repeat_exchange(simulation *self) {
    const sim_messaging *messaging = self->messaging;
    size_t age = sim_below(self, MOST_REMEMBERED);
    if (age >= messaging->exchange_count)
        return;
    const sim_exchange *exchange = messaging->exchanges[messaging->exchange_count - 1 - age];
    if (exchange->tenure == NULL)
        return;
    sim_note(&self->journal, SIM_REPEATED_REQUEST, "of %s", exchange->session->producer);
    arrive(self, exchange);
}
