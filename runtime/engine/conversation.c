#include "runtime/engine/conversation.h"

#include "runtime/base/text.h"
#include "runtime/destinations/producers.h"
#include "runtime/engine/admission.h"
#include "runtime/engine/commits.h"
#include "runtime/engine/intake.h"
#include "runtime/engine/leases.h"
#include "runtime/engine/offers.h"
#include "runtime/engine/subscribing.h"
#include "runtime/engine/transactions/branches.h"

#define PROBLEM(code) TWOHOP__WIRE__PROBLEM__CODE__##code
#define STEP(kind) TWOHOP__WIRE__STEP__KIND_##kind
#define REFRESH_INTERVAL_MS (HOP_PRODUCER_LIFETIME_MS / 24)

/* What a request does to memory alone is done when it arrives, and the rest in the turn. */
typedef struct {
    hop_task task;
    hop_engine *engine;
    const Twohop__Wire__Request *request;
    hop_outlet outlet;
    hop_lease *lease; /* NULL if `reply` is a problem from the start. */

    Twohop__Wire__Reply reply;
    hop_listener *source; /* That it has subscribed to. */
    size_t acknowledged_count;
    bool has_refreshed;
} exchange;

bool hop_is_conversation(const Twohop__Wire__Request *request) {
    return request->kind_case == TWOHOP__WIRE__REQUEST__KIND_OFFER ||
           request->kind_case == TWOHOP__WIRE__REQUEST__KIND_ATTACH ||
           request->kind_case == TWOHOP__WIRE__REQUEST__KIND_STEP;
}

static void set_problem(exchange *self, Twohop__Wire__Problem__Code code, const char *text) {
    hop_reply_problem(&self->reply, code, text, &self->engine->inbox);
}

/* ---- Attaching */

static void apply_attach(hop_task *task, hop_turn *turn) {
    exchange *self = (exchange *)task;
    if (self->lease == NULL)
        return;
    const hop_producer *producer = hop_producers_find(turn->transaction, self->lease->producer);
    if (producer == NULL) {
        set_problem(self, PROBLEM(FORGOTTEN),
                    "outcome unknown: the engine has forgotten this session");
        return;
    }
    self->lease->refresh_tick = producer->seen_tick + REFRESH_INTERVAL_MS;
    self->reply.kind_case = TWOHOP__WIRE__REPLY__KIND_LEASE;
    self->reply.lease = hop_arena_message(turn->arena, &twohop__wire__lease__descriptor);
    self->reply.lease->id = self->lease->id;
    self->reply.lease->committed_through = producer->stored_through;
    self->reply.lease->silence_ms = HOP_LEASE_SILENCE_MS;
    self->reply.lease->max_message_size = turn->engine->assembly->max_message_size;
}

static void finish_attach(hop_task *task, const hop_error *failure) {
    exchange *self = (exchange *)task;
    if (self->lease != NULL && failure != NULL)
        set_problem(self, PROBLEM(TRY_AGAIN), failure->text);
    if (self->lease != NULL && self->reply.kind_case != TWOHOP__WIRE__REPLY__KIND_LEASE)
        self->lease->state = HOP_LEASE_BROKEN;
    hop_outlet_send(self->outlet, &self->reply);
}

static void begin_attach(exchange *self) {
    const Twohop__Wire__Attach *attach = self->request->attach;
    self->task = (hop_task){.apply = apply_attach, .finish = finish_attach};
    hop_id producer = {0};
    if (!hop_id_parse(attach->producer, &producer)) {
        set_problem(self, PROBLEM(INVALID), "that is no producer id. Ask for one with a Hello");
        return;
    }
    self->lease = hop_leases_begin(self->engine, producer, self->outlet);
    if (self->lease == NULL)
        set_problem(self, PROBLEM(TRY_AGAIN),
                    hop_arena_printf(&self->engine->inbox,
                                     "the module has reached the limit of %d sessions",
                                     HOP_MAX_SESSIONS));
    else
        self->lease->never_acknowledges = attach->never_acknowledges;
}

/* ---- Steps */

/* A session that only listens stores nothing, and its producer would be taken for idle. */
static void refresh_producer(exchange *self, hop_turn *turn) {
    self->has_refreshed = self->lease->refresh_tick <= turn->now.tick;
    hop_producer *producer =
        self->has_refreshed ? hop_producers_find(turn->transaction, self->lease->producer) : NULL;
    if (producer != NULL)
        hop_producers_save(turn->transaction, self->lease->producer, producer, turn->now.tick);
}

static bool carry_out(exchange *self, hop_turn *turn, hop_error *error) {
    const Twohop__Wire__Step *step = self->request->step;
    hop_parcel ignored;
    switch (step->kind_case) {
    case STEP(SUBSCRIBE):
        self->source = hop_subscribe(turn, self->lease, step->subscribe, error);
        self->reply.stepped->is_new =
            self->source != NULL && hop_queue_committed_record(self->source->queue)->retired;
        return self->source != NULL;
    case STEP(UNSUBSCRIBE):
        return hop_unsubscribe(turn, self->lease, step->unsubscribe, error);
    case STEP(CHECK):
        return hop_admit(turn->engine, step->check, &ignored, turn->arena, error) != NULL;
    case STEP(COMMIT):
        return hop_commit_apply(turn, self->lease, step->commit, error);
    case STEP(XA):
        return hop_branches_serve(turn, self->lease, step->xa, self->reply.stepped, error);
    case STEP(CLOSE):
        hop_producers_forget(turn->transaction, self->lease->producer);
        return true;
    default:
        return true;
    }
}

static void apply_step(hop_task *task, hop_turn *turn) {
    exchange *self = (exchange *)task;
    if (self->lease == NULL)
        return;
    Twohop__Wire__Stepped *stepped =
        hop_arena_message(turn->arena, &twohop__wire__stepped__descriptor);
    self->reply.kind_case = TWOHOP__WIRE__REPLY__KIND_STEPPED;
    self->reply.stepped = stepped;
    stepped->delivered_through = self->lease->sent.count;
    refresh_producer(self, turn);

    size_t earlier_count = turn->acknowledgement_count;
    hop_error error;
    if (!carry_out(self, turn, &error))
        *(error.code == HOP_CONFLICT ? &stepped->wait_reason : &stepped->refusal) =
            hop_text_keep(turn->arena, error.text);
    else if (self->source != NULL)
        stepped->destination = (char *)self->source->destination->name;
    self->acknowledged_count = turn->acknowledgement_count - earlier_count;
}

static void keep_effects(const exchange *self) {
    hop_lease *lease = self->lease;
    lease->out_count -= self->acknowledged_count;
    if (self->has_refreshed)
        lease->refresh_tick = lease->heard_tick + REFRESH_INTERVAL_MS;
    if (self->source != NULL)
        hop_consumers_add(&self->source->consumers, lease);
}

static void finish_step(hop_task *task, const hop_error *failure) {
    exchange *self = (exchange *)task;
    if (self->lease != NULL && failure != NULL)
        set_problem(self, PROBLEM(TRY_AGAIN), failure->text);
    else if (self->lease != NULL)
        keep_effects(self);
    hop_outlet_send(self->outlet, &self->reply);
}

static void begin_step(exchange *self) {
    const Twohop__Wire__Step *step = self->request->step;
    hop_engine *engine = self->engine;
    self->task = (hop_task){.apply = apply_step, .finish = finish_step};
    hop_lease *lease = hop_lease_find(engine->leases, step->lease);
    if (lease != NULL)
        hop_lease_hear(lease, step, self->outlet.peer, hop_engine_tick(engine));
    if (lease == NULL || lease->state == HOP_LEASE_BROKEN) {
        set_problem(self, PROBLEM(LEASE_LOST), "the session's lease has ended");
        return;
    }
    self->lease = lease;
    hop_lease_decline(engine, lease, step->declined, step->n_declined);
    if (step->kind_case == STEP(ROLL_BACK))
        hop_lease_roll_back(engine, lease, step->roll_back->tokens, step->roll_back->n_tokens);
}

/* ---- Any request */

static void answer_offer(exchange *self) {
    Twohop__Wire__Taken taken = TWOHOP__WIRE__TAKEN__INIT;
    Twohop__Wire__Reply reply = self->reply;
    reply.kind_case = TWOHOP__WIRE__REPLY__KIND_TAKEN;
    reply.taken = &taken;
    hop_error error;
    if (!hop_offers_add(self->engine, self->request->offer, &error))
        hop_reply_problem(&reply,
                          error.code == HOP_CONFLICT ? PROBLEM(TRY_AGAIN) : PROBLEM(INVALID),
                          error.text, &self->engine->inbox);
    hop_outlet_send(self->outlet, &reply);
}

void hop_engine_converse(hop_engine *engine, const Twohop__Wire__Request *request,
                         hop_outlet outlet) {
    exchange *self = HOP_NEW(&engine->inbox, exchange);
    *self = (exchange){
        .engine = engine, .request = request, .outlet = outlet, .reply = TWOHOP__WIRE__REPLY__INIT};
    self->reply.tag = request->tag;
    if (request->kind_case == TWOHOP__WIRE__REQUEST__KIND_OFFER) {
        answer_offer(self);
        return;
    }
    if (request->kind_case == TWOHOP__WIRE__REQUEST__KIND_ATTACH)
        begin_attach(self);
    else
        begin_step(self);
    hop_engine_submit(engine, &self->task);
}
