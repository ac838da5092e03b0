#include "tests/fuzz/rig.h"

#include "runtime/admin/admin.h"
#include "runtime/base/bounds.h"
#include "runtime/base/id.h"
#include "runtime/base/random.h"
#include "runtime/engine/calls.h"
#include "runtime/engine/conversation.h"
#include "runtime/engine/intake.h"
#include "runtime/recovery/verification.h"
#include "runtime/schema/payload.h"
#include "runtime/store/memory_store.h"
#include "tests/support/descriptors.h"
#include "tests/support/linked_probe.h"
#include "tests/support/plain_consumer.h"

#include <assert.h>

#define SEED 1
#define ROOM 8
#define OFFER_WAIT_MS 10

#define MODULE                                                                                     \
    "module: probe\n"                                                                              \
    "components:\n"                                                                                \
    "  a: {implementation: relay, references: {next: b}}\n"                                        \
    "  b: {implementation: leaf, style: async}\n"                                                  \
    "  f: {implementation: flow, references: {self: f}, " FLOW_KEY ",\n"                           \
    "      instance: {starts: [Begin]}, retry: {delay: 10ms}}\n"                                   \
    "exports: {in: {target: a}, flows: {target: f}}\n"

typedef struct {
    hop_task task;
    rig *owner;
    const Twohop__Wire__Request *request;
    hop_bytes reply;
    bool is_committed;
} exchange;

const hop_assembly *rig_assembly(void) {
    static const hop_assembly *assembly;
    hop_mistakes mistakes = {0};
    if (assembly == NULL)
        assembly = load_probe_descriptor(hop_bytes_of_text(MODULE), &mistakes);
    hop_arena_free(&mistakes.arena);
    assert(assembly != NULL);
    return assembly;
}

static hop_room room(void *argument, size_t destination) {
    (void)destination;
    const rig *self = argument;
    return (hop_room){.count = self->token_count < ROOM ? ROOM : 0, .bytes = SIZE_MAX};
}

static void deliver(void *argument, const hop_delivery *delivery) {
    rig *self = argument;
    HOP_PUSH(&self->arena, self->tokens, self->token_count, delivery->token);
}

static void check_log_line(void *self, const hop_log_line *line) {
    (void)self;
    assert(strlen(line->text) > 0);
}

bool rig_start(rig *self, const hop_assembly *assembly) {
    static const hop_consumer_operations operations = {.room = room,
                                                       .deliver = deliver,
                                                       .recall = recall_nothing,
                                                       .respond = ignore_response,
                                                       .obstacle = no_obstacle,
                                                       .worker_count = one_worker};
    if (self->store == NULL) {
        self->store = hop_memory_store_open();
        self->clock = FAKE_CLOCK_START;
    }
    hop_engine_options options = {.store = self->store,
                                  .assembly = assembly == NULL ? rig_assembly() : assembly,
                                  .clock = fake_clock_interface(&self->clock),
                                  .logger = {.write = check_log_line},
                                  .seed = SEED};
    self->engine = hop_engine_open(options, &(hop_error){0});
    if (self->engine != NULL)
        hop_engine_attach(self->engine, (hop_consumer){&operations, self});
    return self->engine != NULL;
}

void rig_kill(rig *self) {
    hop_engine_close(self->engine);
    self->engine = NULL;
    self->token_count = 0;
}

void rig_free(rig *self) {
    rig_kill(self);
    hop_store_close(self->store);
    hop_arena_free(&self->arena);
}

static void apply(hop_task *task, hop_turn *turn) {
    exchange *self = (exchange *)task;
    Twohop__Wire__Reply reply = TWOHOP__WIRE__REPLY__INIT;
    if (self->request->kind_case == TWOHOP__WIRE__REQUEST__KIND_ADMIN) {
        reply.kind_case = TWOHOP__WIRE__REPLY__KIND_ADMIN;
        reply.admin =
            hop_field_of_bytes(hop_admin_serve(turn, hop_bytes_of_field(self->request->admin)));
    } else {
        hop_intake_serve(turn, self->request, &reply);
    }
    self->reply = hop_arena_pack(&self->owner->arena, &reply.base);
}

static void finish(hop_task *task, const hop_error *failure) {
    ((exchange *)task)->is_committed = failure == NULL;
}

static void keep_answer(void *argument, const hop_answer *answer, hop_id id) {
    (void)id;
    exchange *self = argument;
    Twohop__Wire__Reply reply = TWOHOP__WIRE__REPLY__INIT;
    reply.kind_case = TWOHOP__WIRE__REPLY__KIND_ANSWER;
    reply.answer = (hop_answer *)answer;
    self->reply = hop_arena_pack(&self->owner->arena, &reply.base);
    self->is_committed = true;
}

/* A call that is delivered ends at its time-out, since nothing runs it. */
static void serve_call(exchange *asked) {
    rig *self = asked->owner;
    hop_engine_call(self->engine, asked->request->call, (hop_caller){keep_answer, asked});
    hop_engine_turn(self->engine);
    fake_clock_advance(&self->clock, HOP_MAX_DURATION_MS);
    hop_engine_turn(self->engine);
    assert(asked->is_committed);
}

static void keep_reply(void *argument, hop_bytes peer, const Twohop__Wire__Reply *reply) {
    (void)peer;
    rig *self = argument;
    hop_bytes packed = hop_arena_pack(&self->arena, &reply->base);
    const Twohop__Wire__Reply *copy =
        hop_arena_unpack(&self->arena, reply->base.descriptor, packed);
    assert(hop_payload_check(reply->base.descriptor, packed, &(hop_error){0}));
    if (reply->kind_case == TWOHOP__WIRE__REPLY__KIND_DELIVERIES)
        self->deliveries = copy->deliveries;
    else
        self->reply = copy;
}

/* The second turn stores an offer, and settles what a lease that has ended gives back. */
const Twohop__Wire__Reply *rig_converse(rig *self, const Twohop__Wire__Request *request) {
    self->reply = NULL;
    hop_engine_converse(self->engine, request, (hop_outlet){keep_reply, self, {0}});
    hop_engine_turn(self->engine);
    fake_clock_advance(&self->clock, OFFER_WAIT_MS);
    hop_engine_turn(self->engine);
    assert(self->reply != NULL && self->reply->tag == request->tag);
    return self->reply;
}

const Twohop__Wire__Reply *rig_serve(rig *self, hop_bytes frame) {
    exchange asked = {.task = {.apply = apply, .finish = finish},
                      .owner = self,
                      .request = hop_intake_read(frame, &self->arena, &(hop_error){0})};
    if (asked.request == NULL)
        return NULL;
    if (hop_is_conversation(asked.request))
        return rig_converse(self, asked.request);
    if (asked.request->kind_case == TWOHOP__WIRE__REQUEST__KIND_CALL) {
        serve_call(&asked);
    } else {
        hop_engine_submit(self->engine, &asked.task);
        hop_engine_turn(self->engine);
    }
    return asked.is_committed
               ? hop_arena_unpack(&self->arena, &twohop__wire__reply__descriptor, asked.reply)
               : NULL;
}

const Twohop__Admin__Response *rig_admin(rig *self, const Twohop__Admin__Request *request) {
    hop_bytes response = {0};
    if (!hop_admin_call(self->engine, hop_arena_pack(&self->arena, &request->base), &self->arena,
                        &response, &(hop_error){0}))
        return NULL;
    return hop_arena_unpack(&self->arena, &twohop__admin__response__descriptor, response);
}

hop_bytes rig_hello(hop_arena *arena) {
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_HELLO;
    request.hello = hop_arena_message(arena, &twohop__wire__hello__descriptor);
    return hop_arena_pack(arena, &request.base);
}

static void add_message(Twohop__Wire__Batch *batch, int script_size, uint64_t delay_ms,
                        hop_arena *arena) {
    Twohop__Wire__Message *message = hop_arena_message(arena, &twohop__wire__message__descriptor);
    message->export_name = "in";
    message->operation = "Run";
    message->payload = hop_field_of_bytes(
        probe_job("label", hop_arena_printf(arena, "%*s", script_size, ""), arena));
    message->delay_ms = delay_ms;
    HOP_PUSH(arena, batch->messages, batch->n_messages, message);
}

hop_bytes rig_batch(hop_arena *arena) {
    hop_id_text producer =
        hop_id_format((hop_id){(uint32_t)hop_random_next(&(hop_random){SEED}), 1});
    Twohop__Wire__Batch batch = TWOHOP__WIRE__BATCH__INIT;
    batch.producer = producer.text;
    batch.first_sequence = 1;
    add_message(&batch, 1600, 0, arena); /* Its payload is kept apart. */
    add_message(&batch, 1, 0, arena);
    add_message(&batch, 1, 0, arena);
    add_message(&batch, 1, 500, arena);

    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_BATCH;
    request.batch = &batch;
    return hop_arena_pack(arena, &request.base);
}

static hop_outcome *next_outcome(rig *self) {
    hop_outcome *outcome = hop_arena_message(&self->arena, &twohop__worker__outcome__descriptor);
    outcome->token = self->tokens[--self->token_count];
    return outcome;
}

void rig_succeed(rig *self) {
    while (self->token_count > 0)
        hop_engine_report(self->engine, next_outcome(self));
    hop_engine_turn(self->engine);
}

void rig_fail_one(rig *self, Twohop__Reason reason) {
    hop_outcome *outcome = next_outcome(self);
    outcome->result = TWOHOP__WORKER__OUTCOME__RESULT__FAILED;
    outcome->failure = hop_arena_message(&self->arena, &twohop__worker__failure__descriptor);
    outcome->failure->reason = reason;
    hop_engine_report(self->engine, outcome);
    hop_engine_turn(self->engine);
}

static void check_discovery(void *self, const hop_discovery *discovery) {
    (void)self;
    assert(strlen(discovery->record) > 0);
}

bool rig_is_sound(rig *self, uint64_t *message_count) {
    hop_verification verification = {.discover = check_discovery};
    bool is_read = hop_store_verify(self->store, &verification, &(hop_error){0});
    *message_count = verification.message_count;
    return is_read && verification.problem_count == 0;
}
