#include "tests/support/world_sessions.h"

#include "probe.pb-c.h"
#include "runtime/base/text.h"
#include "runtime/engine/conversation.h"
#include "tests/support/linked_probe.h"

#define STEP(kind) TWOHOP__WIRE__STEP__KIND_##kind

static void take_reply(void *argument, hop_bytes peer, const Twohop__Wire__Reply *reply) {
    (void)peer;
    session *self = argument;
    const Twohop__Wire__Reply *copy = copy_message(&reply->base);
    if (copy->kind_case != TWOHOP__WIRE__REPLY__KIND_DELIVERIES) {
        self->reply = copy;
        return;
    }
    cr_assert_eq(copy->deliveries->first_number, self->delivery_count + 1);
    for (size_t index = 0; index < copy->deliveries->n_deliveries; index++)
        HOP_PUSH(test_arena(), self->deliveries, self->delivery_count,
                 copy->deliveries->deliveries[index]);
}

static void converse(session *self, const Twohop__Wire__Request *request) {
    self->reply = NULL;
    hop_engine_converse(self->world->engine, request,
                        (hop_outlet){.send = take_reply, .self = self});
}

static const Twohop__Wire__Reply *ask(session *self, const Twohop__Wire__Request *request) {
    converse(self, request);
    world_turn(self->world);
    cr_assert_not_null(self->reply);
    return self->reply;
}

uint64_t session_attach(session *self) {
    Twohop__Wire__Attach attach = TWOHOP__WIRE__ATTACH__INIT;
    attach.producer = self->producer;
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_ATTACH;
    request.attach = &attach;
    const Twohop__Wire__Reply *reply = ask(self, &request);
    cr_assert_eq(reply->kind_case, TWOHOP__WIRE__REPLY__KIND_LEASE);
    *self = (session){.world = self->world,
                      .producer = self->producer,
                      .lease = reply->lease->id,
                      .allowed_through = UINT64_MAX};
    return reply->lease->committed_through;
}

session *session_open(world *module) {
    session *self = HOP_NEW(test_arena(), session);
    *self = (session){.world = module, .producer = world_enrol(module)};
    session_attach(self);
    return self;
}

const Twohop__Wire__Reply *session_step(session *self, Twohop__Wire__Step step) {
    step.lease = self->lease;
    step.number = ++self->step_count;
    step.received_through = self->received_count;
    step.allowed_through = self->allowed_through;
    step.allowed_size = UINT64_MAX;
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_STEP;
    request.step = &step;
    return ask(self, &request);
}

static const char *refusal_of_step(session *self, Twohop__Wire__Step__KindCase kind,
                                   void *argument) {
    Twohop__Wire__Step step = TWOHOP__WIRE__STEP__INIT;
    step.kind_case = kind;
    step.subscribe = argument; /* They are a union. */
    const Twohop__Wire__Reply *reply = session_step(self, step);
    cr_assert_eq(reply->kind_case, TWOHOP__WIRE__REPLY__KIND_STEPPED, "%s", reply->problem->text);
    return reply->stepped->refusal;
}

const char *session_subscribe(session *self, const char *source, const char *filter,
                              const char *durable_name) {
    Twohop__Wire__Step__Subscribe wanted = TWOHOP__WIRE__STEP__SUBSCRIBE__INIT;
    wanted.source = (char *)source;
    wanted.filter = (char *)filter;
    wanted.durable_name = (char *)durable_name;
    return refusal_of_step(self, STEP(SUBSCRIBE), &wanted);
}

const char *session_unsubscribe(session *self, const char *durable_name) {
    return refusal_of_step(self, STEP(UNSUBSCRIBE), (char *)durable_name);
}

static const char *describe(const session_delivery *delivery) {
    const Probe__Job *job = hop_arena_unpack(test_arena(), &probe__job__descriptor,
                                             hop_bytes_of_field(delivery->message->payload));
    return text_of("%s#%llu%s", job == NULL ? "?" : job->label,
                   (unsigned long long)delivery->attempt, delivery->redelivered ? "*" : "");
}

const char *session_receive(session *self) {
    world_advance_ms(self->world, 1);
    const char *text = "";
    while (self->received_count < self->delivery_count)
        text = text_of("%s%s%s", text, *text == '\0' ? "" : " ",
                       describe(self->deliveries[self->received_count++]));
    return text;
}

static uint64_t *take_tokens(session *self, size_t *count) {
    uint64_t *tokens = NULL;
    for (; self->settled_count < self->received_count; self->settled_count++)
        HOP_PUSH(test_arena(), tokens, *count, self->deliveries[self->settled_count]->token);
    return tokens;
}

void session_acknowledge(session *self) {
    Twohop__Wire__Step__Commit commit = TWOHOP__WIRE__STEP__COMMIT__INIT;
    commit.acknowledged = take_tokens(self, &commit.n_acknowledged);
    EXPECT_TEXT(refusal_of_step(self, STEP(COMMIT), &commit), "");
}

void session_roll_back(session *self) {
    Twohop__Wire__Step__RollBack roll_back = TWOHOP__WIRE__STEP__ROLL_BACK__INIT;
    roll_back.tokens = take_tokens(self, &roll_back.n_tokens);
    EXPECT_TEXT(refusal_of_step(self, STEP(ROLL_BACK), &roll_back), "");
}

void session_close(session *self) {
    EXPECT_TEXT(refusal_of_step(self, STEP(CLOSE), NULL), "");
    world_run(self->world);
}

static session *consume(world *module, const char *source, const char **labels) {
    session *self = session_open(module);
    EXPECT_TEXT(session_subscribe(self, source, "", ""), "");
    *labels = session_receive(self);
    session_acknowledge(self);
    session_close(self);
    return self;
}

const char *world_consume(world *module, const char *source) {
    const char *labels = NULL;
    consume(module, source, &labels);
    return labels;
}

const session_delivery *world_consume_one(world *module, const char *source) {
    const char *labels = NULL;
    const session *self = consume(module, source, &labels);
    cr_assert_eq(self->received_count, 1, "%s had \"%s\"", source, labels);
    return self->deliveries[0];
}

const char *header_of(const session_delivery *delivery, const char *name) {
    for (size_t index = 0; index < delivery->message->n_headers; index++)
        if (hop_text_equals(delivery->message->headers[index]->name, name))
            return delivery->message->headers[index]->value;
    return "";
}

const Twohop__Wire__Reply *world_offer(world *module, Twohop__Wire__Message *message) {
    session sender = {.world = module};
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_OFFER;
    request.offer = message;
    converse(&sender, &request);
    cr_assert_not_null(sender.reply);
    return sender.reply;
}

Twohop__Wire__Message *job_for(const char *entrance, const char *label, const char *script) {
    Twohop__Wire__Message *message =
        wire_message(entrance, "Run", probe_job(label, script, test_arena()));
    message->terms = hop_terms_copy(NULL, test_arena());
    return message;
}
