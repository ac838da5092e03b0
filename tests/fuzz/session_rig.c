#include "tests/fuzz/session_rig.h"

#include "tests/support/linked_probe.h"

#include <assert.h>

#define STEP(kind) TWOHOP__WIRE__STEP__KIND_##kind
#define NEW(arena, type) hop_arena_message(arena, &twohop__wire__##type##__descriptor)
#define STEPS_TAKEN 3

static const hop_assembly *assembly(void) {
    static const char descriptor[] =
        "module: probe\n"
        "components: {a: {implementation: leaf}}\n"
        "exports: {in: {target: a}}\n"
        "queues: {jobs: {service: probe.Step, retry: {max_failed_deliveries: 1}}, answers: {}}\n"
        "topics: {news: {service: probe.Step}}\n";
    static const hop_assembly *loaded;
    hop_mistakes mistakes = {0};
    if (loaded == NULL)
        loaded = load_probe_descriptor(hop_bytes_of_text(descriptor), &mistakes);
    hop_arena_free(&mistakes.arena);
    assert(loaded != NULL);
    return loaded;
}

static Twohop__Wire__Message *new_message(hop_arena *arena, char *entrance) {
    Twohop__Wire__Message *message = NEW(arena, message);
    message->export_name = entrance;
    message->operation = "Run";
    message->payload = hop_field_of_bytes(probe_job("red", "", arena));
    message->terms = NEW(arena, terms);
    message->terms->expires_ms = 1000;
    message->terms->report = true;
    message->terms->reply_to = "queue.answers";
    return message;
}

static Twohop__Wire__Request *new_attach(hop_arena *arena, char *producer) {
    Twohop__Wire__Request *request = NEW(arena, request);
    request->kind_case = TWOHOP__WIRE__REQUEST__KIND_ATTACH;
    request->attach = NEW(arena, attach);
    request->attach->producer = producer;
    return request;
}

static Twohop__Wire__Request *new_step(hop_arena *arena, uint64_t lease, uint64_t number,
                                       Twohop__Wire__Step__KindCase kind) {
    Twohop__Wire__Request *request = NEW(arena, request);
    request->kind_case = TWOHOP__WIRE__REQUEST__KIND_STEP;
    Twohop__Wire__Step *step = NEW(arena, step);
    request->step = step;
    step->lease = lease;
    step->number = number;
    step->received_through = 1;
    step->allowed_through = 10;
    step->allowed_size = 10000;
    step->kind_case = kind;
    if (kind == STEP(SUBSCRIBE))
        step->subscribe = NEW(arena, step__subscribe);
    else if (kind == STEP(COMMIT))
        step->commit = NEW(arena, step__commit);
    else if (kind == STEP(ROLL_BACK))
        step->roll_back = NEW(arena, step__roll_back);
    return request;
}

static Twohop__Wire__Request *with_filter(Twohop__Wire__Request *request, char *durable_name) {
    request->step->subscribe->source = "news";
    request->step->subscribe->filter = "label = 'red'";
    request->step->subscribe->durable_name = durable_name;
    return request;
}

/* Returns the producer's id. */
static char *start(rig *self) {
    hop_arena *arena = &self->arena;
    rig_start(self, assembly());
    char *producer = rig_serve(self, rig_hello(arena))->welcome->producer;
    uint64_t lease = rig_converse(self, new_attach(arena, producer))->lease->id;
    rig_converse(self, with_filter(new_step(arena, lease, 1, STEP(SUBSCRIBE)), "kept"));

    Twohop__Wire__Request *request = new_step(arena, lease, 2, STEP(SUBSCRIBE));
    request->step->subscribe->source = "jobs";
    rig_converse(self, request);

    request = new_step(arena, lease, STEPS_TAKEN, STEP(COMMIT));
    Twohop__Wire__Step__Commit *commit = request->step->commit;
    HOP_PUSH(arena, commit->messages, commit->n_messages, new_message(arena, "queue.jobs"));
    HOP_PUSH(arena, commit->messages, commit->n_messages, new_message(arena, "topic.news"));
    rig_converse(self, request);
    assert(self->deliveries->n_deliveries == SESSION_RIG_MESSAGE_COUNT);
    return producer;
}

void session_rig_start(rig *self) {
    start(self);
}

static void add_steps(fuzz_examples *examples, uint64_t lease, uint64_t tokens[2]) {
    hop_arena *arena = examples->arena;
    uint64_t number = STEPS_TAKEN + 1;
    Twohop__Wire__Request *request = new_step(arena, lease, number, STEP(COMMIT));
    Twohop__Wire__Step__Commit *commit = request->step->commit;
    commit->number = 1;
    commit->acknowledged = tokens;
    commit->n_acknowledged = 2;
    HOP_PUSH(arena, commit->messages, commit->n_messages, new_message(arena, "topic.news"));
    fuzz_add_message(examples, &request->base);

    request = new_step(arena, lease, number, STEP(ROLL_BACK));
    request->step->roll_back->tokens = &tokens[0];
    request->step->roll_back->n_tokens = 1;
    request->step->declined = &tokens[1];
    request->step->n_declined = 1;
    fuzz_add_message(examples, &request->base);

    request = new_step(arena, lease, number, STEP(UNSUBSCRIBE));
    request->step->unsubscribe = "kept";
    fuzz_add_message(examples, &request->base);

    request = new_step(arena, lease, number, STEP(CHECK));
    request->step->check = new_message(arena, "in");
    fuzz_add_message(examples, &request->base);

    fuzz_add_message(examples,
                     &with_filter(new_step(arena, lease, number, STEP(SUBSCRIBE)), "")->base);
    fuzz_add_message(examples, &new_step(arena, lease, number, STEP(SUBSCRIBE))->base);
    fuzz_add_message(examples, &new_step(arena, lease, number, STEP(CLOSE))->base);
}

void session_rig_add_examples(fuzz_examples *examples) {
    rig module = {0};
    fuzz_add_message(examples, &new_attach(examples->arena, start(&module))->base);
    const Twohop__Wire__Deliveries *out = module.deliveries;
    add_steps(examples, out->lease,
              (uint64_t[]){out->deliveries[0]->token, out->deliveries[1]->token});
    rig_free(&module);

    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_OFFER;
    request.offer = new_message(examples->arena, "topic.news");
    fuzz_add_message(examples, &request.base);
}
