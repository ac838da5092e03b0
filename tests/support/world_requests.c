/* What producers and callers ask of a world. */
#include "tests/support/world.h"

#include "runtime/engine/calls.h"
#include "runtime/engine/intake.h"
#include "runtime/schema/json.h"
#include "tests/support/linked_probe.h"

typedef struct {
    hop_task task;
    const Twohop__Wire__Request *request;
    Twohop__Wire__Reply reply;
    const Twohop__Wire__Reply *kept_reply;
} exchange;

static void apply_request(hop_task *task, hop_turn *turn) {
    exchange *self = (exchange *)task;
    hop_intake_serve(turn, self->request, &self->reply);
}

static void keep_reply(hop_task *task, const hop_error *failure) {
    exchange *self = (exchange *)task;
    if (failure != NULL)
        hop_reply_problem(&self->reply, TWOHOP__WIRE__PROBLEM__CODE__TRY_AGAIN, failure->text,
                          test_arena());
    self->kept_reply = copy_message(&self->reply.base);
}

const Twohop__Wire__Reply *world_ask(world *self, const Twohop__Wire__Request *request) {
    exchange asked = {.task = {.apply = apply_request, .finish = keep_reply},
                      .request = request,
                      .reply = TWOHOP__WIRE__REPLY__INIT};
    hop_engine_submit(self->engine, &asked.task);
    world_turn(self);
    cr_assert_not_null(asked.kept_reply);
    return asked.kept_reply;
}

char *world_enrol(world *self) {
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_HELLO;
    const Twohop__Wire__Reply *reply = world_ask(self, &request);
    cr_assert_eq(reply->kind_case, TWOHOP__WIRE__REPLY__KIND_WELCOME);
    return reply->welcome->producer;
}

Twohop__Wire__Message *wire_message(const char *export_name, const char *operation,
                                    hop_bytes payload) {
    Twohop__Wire__Message *message =
        hop_arena_message(test_arena(), &twohop__wire__message__descriptor);
    message->export_name = (char *)export_name;
    message->operation = (char *)operation;
    message->payload = hop_field_of_bytes(payload);
    return message;
}

const Twohop__Wire__Reply *world_send_batch(world *self, char *producer, uint64_t round,
                                            uint64_t first_sequence,
                                            Twohop__Wire__Message **messages) {
    Twohop__Wire__Batch batch = TWOHOP__WIRE__BATCH__INIT;
    batch.producer = producer;
    batch.round = round;
    batch.first_sequence = first_sequence;
    batch.messages = messages;
    while (messages[batch.n_messages] != NULL)
        batch.n_messages++;

    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_BATCH;
    request.batch = &batch;
    return world_ask(self, &request);
}

void world_send_message(world *self, Twohop__Wire__Message *message) {
    const Twohop__Wire__Reply *reply =
        world_send_batch(self, world_enrol(self), 0, 1, MESSAGES(message));
    cr_assert_eq(reply->kind_case, TWOHOP__WIRE__REPLY__KIND_RECEIPT);
    cr_assert_eq(reply->receipt->stored_through, 1, "%s", reply->receipt->refusal);
}

void world_send_labelled(world *self, const char *label, const char *script) {
    world_send_message(self, wire_message("in", "Run", probe_job(label, script, test_arena())));
}

void world_send(world *self, const char *script) {
    world_send_labelled(self, "", script);
}

void world_run_many(world *self, size_t count, const char *script) {
    Twohop__Wire__Message **messages =
        HOP_NEW_ARRAY(test_arena(), Twohop__Wire__Message *, count + 1);
    for (size_t index = 0; index < count; index++)
        messages[index] =
            wire_message("in", "Run", probe_job(text_of("%zu", index), script, test_arena()));
    const Twohop__Wire__Reply *reply = world_send_batch(self, world_enrol(self), 0, 1, messages);
    cr_assert_eq(reply->receipt->stored_through, count);
    world_run(self);
}

void world_send_secret(world *self, const char *json) {
    hop_bytes payload = {0};
    hop_error error;
    cr_assert(hop_json_to_payload(hop_schema_type(self->assembly->schema, "probe.Secret"),
                                  hop_bytes_of_text(json), test_arena(), &payload, &error),
              "%s", error.text);
    world_send_message(self, wire_message("vault", "Keep", payload));
}

static void keep_answer(void *argument, const hop_answer *answer, hop_id id) {
    world_reply *reply = argument;
    cr_assert_null(reply->answer, "a call is answered twice");
    *reply = (world_reply){copy_message(&answer->base), id};
}

static Twohop__Wire__Call *make_call(const char *export_name, const char *operation,
                                     const char *script, const char *key) {
    Twohop__Wire__Call *call = hop_arena_message(test_arena(), &twohop__wire__call__descriptor);
    call->message = wire_message(export_name, operation, probe_job("", script, test_arena()));
    call->idempotency_key = (char *)key;
    return call;
}

world_reply *world_call(world *self, const char *script, const char *key) {
    world_reply *reply = HOP_NEW(test_arena(), world_reply);
    hop_engine_call(self->engine, make_call("ask", "Ask", script, key),
                    (hop_caller){keep_answer, reply});
    return reply;
}

world_reply *world_post(world *self, const char *script, const char *key) {
    world_reply *reply = HOP_NEW(test_arena(), world_reply);
    hop_engine_post(self->engine, make_call("in", "Run", script, key),
                    (hop_caller){keep_answer, reply});
    return reply;
}

size_t world_record_count(world *self, hop_key_kind kind) {
    size_t count = 0;
    hop_transaction *transaction = hop_store_begin(self->watch.memory, test_arena());
    for (hop_entry entry; hop_transaction_walk(transaction, &entry);)
        count += entry.key.data[0] == kind;
    hop_transaction_roll_back(transaction);
    return count;
}

const char *path_of(const Twohop__Attempt *attempt) {
    const char *path = "";
    for (size_t index = 0; index < attempt->n_path; index++)
        path = text_of("%s%s%s", path, index == 0 ? "" : " > ", attempt->path[index]);
    return path;
}
