/* Producers that speak wire.proto over a network that loses replies and repeats requests. */
#include "runtime/base/bounds.h"
#include "runtime/engine/intake.h"
#include "tests/sim/state.h"

#include <inttypes.h>

#define PRODUCER_COUNT 3
#define WINDOW 8

typedef struct {
    sim_tag tag;
    Twohop__Wire__Message *message;
} offer;

/* One life of a producer, under one id. */
typedef struct {
    char *id;
    uint64_t round;
    offer *offers; /* By sequence number, from 1. */
    size_t offer_count;
    size_t confirmed_count;
    bool is_forgotten;
} producer;

typedef struct {
    hop_task task;
    simulation *run;
    producer *from;
    const Twohop__Wire__Request *request;
    Twohop__Wire__Reply reply;
} exchange;

struct sim_producers {
    producer *current[PRODUCER_COUNT];
    exchange **sent;
    size_t sent_count;
};

sim_producers *sim_producers_new(simulation *self) {
    return HOP_NEW(&self->arena, sim_producers);
}

/* What was refused, and all behind it, must never be stored. Its numbers go to other messages. */
static void withdraw_unconfirmed(simulation *self, producer *from) {
    for (; from->offer_count > from->confirmed_count; from->offer_count--) {
        sim_tag tag = from->offers[from->offer_count - 1].tag;
        sim_message *message = self->model->messages[tag];
        sim_require(&self->journal, message->stage == SIM_UNBORN,
                    "m%" PRIu32 " is stored, though its producer is told that it is not", tag);
        message->is_offered = false;
    }
}

static void take_receipt(simulation *self, producer *from, const Twohop__Wire__Receipt *receipt) {
    if (!sim_require(&self->journal, receipt->stored_through <= from->offer_count,
                     "%s has more confirmed than it has sent", from->id))
        return;
    for (; from->confirmed_count < receipt->stored_through; from->confirmed_count++)
        model_confirm(self->model, from->offers[from->confirmed_count].tag);

    if (*receipt->wait_reason != '\0')
        sim_note(&self->journal, SIM_PUSH_BACK, "%s: %s", from->id, receipt->wait_reason);
    if (receipt->round > from->round) {
        sim_note(&self->journal, SIM_REFUSAL, "%s: %s", from->id, receipt->refusal);
        from->round = receipt->round;
        withdraw_unconfirmed(self, from);
    }
}

static void take_reply(simulation *self, producer *from, const Twohop__Wire__Reply *reply) {
    if (reply->kind_case == TWOHOP__WIRE__REPLY__KIND_WELCOME && from->id == NULL) {
        from->id = hop_arena_printf(&self->arena, "%s", reply->welcome->producer);
    } else if (reply->kind_case == TWOHOP__WIRE__REPLY__KIND_RECEIPT) {
        take_receipt(self, from, reply->receipt);
    } else if (reply->kind_case == TWOHOP__WIRE__REPLY__KIND_PROBLEM &&
               reply->problem->code == TWOHOP__WIRE__PROBLEM__CODE__FORGOTTEN) {
        sim_note(&self->journal, SIM_FORGOTTEN_PRODUCER, "%s", from->id);
        from->is_forgotten = true;
    }
}

static void apply(hop_task *task, hop_turn *turn) {
    exchange *self = (exchange *)task;
    hop_intake_serve(turn, self->request, &self->reply);
}

static void finish(hop_task *task, const hop_error *failure) {
    const exchange *self = (exchange *)task;
    simulation *run = self->run;
    if (failure != NULL)
        return;
    if (run->commits_to_live == 0 || sim_mishap(run, 15))
        sim_note(&run->journal, SIM_LOST_REPLY, "to %s",
                 self->from->id == NULL ? "a hello" : self->from->id);
    else
        take_reply(run, self->from, &self->reply);
}

static void transmit(simulation *self, producer *from, const Twohop__Wire__Request *request) {
    exchange *next = HOP_NEW(&self->arena, exchange);
    *next = (exchange){.task = {.apply = apply, .finish = finish},
                       .run = self,
                       .from = from,
                       .request = request,
                       .reply = TWOHOP__WIRE__REPLY__INIT};
    HOP_PUSH(&self->arena, self->producers->sent, self->producers->sent_count, next);
    sim_submit(self, &next->task);
}

static void add_offer(simulation *self, producer *from) {
    offer next = {.message = hop_arena_message(&self->arena, &twohop__wire__message__descriptor)};
    hop_bytes payload = {0};
    next.tag = sim_new_message(self, &payload, &next.message->delay_ms);
    next.message->payload = hop_field_of_bytes(payload);

    bool is_misaddressed = sim_mishap(self, 3);
    const char *export_name = sim_mishap(self, 30) ? "side" : "in";
    sim_message *message = self->model->messages[next.tag];
    message->is_offered = !is_misaddressed;
    message->is_malformed = sim_mishap(self, 3);
    message->predecessor = from->offer_count == 0 ? 0 : from->offers[from->offer_count - 1].tag;
    next.message->export_name = (char *)(is_misaddressed ? "nowhere" : export_name);
    next.message->operation = message->is_malformed ? "Nothing" : "Run";
    HOP_PUSH(&self->arena, from->offers, from->offer_count, next);
}

/* It may begin among what is confirmed already, or leave a gap. */
static Twohop__Wire__Batch *make_batch(simulation *self, const producer *from) {
    Twohop__Wire__Batch *batch = hop_arena_message(&self->arena, &twohop__wire__batch__descriptor);
    size_t first = from->confirmed_count;
    if (sim_mishap(self, 30))
        first = hop_min(hop_max(first + sim_below(self, WINDOW), 2) - 2, from->offer_count);
    batch->producer = from->id;
    batch->round = from->round;
    batch->first_sequence = first + 1;
    for (size_t index = first; index < from->offer_count; index++)
        HOP_PUSH(&self->arena, batch->messages, batch->n_messages, from->offers[index].message);
    sim_trace(&self->journal, "%s sends %zu from number %zu on", from->id, batch->n_messages,
              first + 1);
    return batch;
}

void sim_produce(simulation *self) {
    producer **place = &self->producers->current[sim_below(self, PRODUCER_COUNT)];
    if (*place == NULL || (*place)->is_forgotten)
        *place = HOP_NEW(&self->arena, producer);
    producer *from = *place;

    Twohop__Wire__Request *request =
        hop_arena_message(&self->arena, &twohop__wire__request__descriptor);
    if (from->id == NULL) {
        request->kind_case = TWOHOP__WIRE__REQUEST__KIND_HELLO;
    } else {
        for (uint64_t count = sim_below(self, 4);
             count > 0 && from->offer_count < from->confirmed_count + WINDOW; count--)
            add_offer(self, from);
        request->kind_case = TWOHOP__WIRE__REQUEST__KIND_BATCH;
        request->batch = make_batch(self, from);
    }
    transmit(self, from, request);
}

void sim_repeat_request(simulation *self) {
    const sim_producers *producers = self->producers;
    if (producers->sent_count == 0)
        return;
    size_t index = sim_below(self, producers->sent_count);
    sim_note(&self->journal, SIM_REPEATED_REQUEST, "number %zu", index);
    transmit(self, producers->sent[index]->from, producers->sent[index]->request);
}
