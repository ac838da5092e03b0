/* What producers and operators ask of a world. */
#include "tests/support/world.h"

#include "runtime/admin/admin.h"
#include "runtime/base/text.h"
#include "runtime/engine/calls.h"
#include "runtime/engine/intake.h"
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

const Twohop__Admin__Response *world_admin(world *self, const Twohop__Admin__Request *request) {
    hop_bytes response = {0};
    hop_error error;
    cr_assert(hop_admin_call(self->engine, hop_arena_pack(test_arena(), &request->base),
                             test_arena(), &response, &error),
              "%s", error.text);
    return hop_arena_unpack(test_arena(), &twohop__admin__response__descriptor, response);
}

const Twohop__Admin__Status *world_status(world *self) {
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_GET_STATUS;
    request.get_status = hop_arena_message(test_arena(), &twohop__admin__get_status__descriptor);
    return world_admin(self, &request)->status;
}

const Twohop__Admin__Status__Destination *world_destination(world *self, const char *name) {
    const Twohop__Admin__Status *status = world_status(self);
    size_t index = 0;
    while (index < status->n_destinations &&
           !hop_text_equals(status->destinations[index]->name, name))
        index++;
    cr_assert_lt(index, status->n_destinations, "there is no destination %s", name);
    return status->destinations[index];
}

const Twohop__Admin__EventPage *world_events(world *self) {
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_LIST_EVENTS;
    request.list_events = hop_arena_message(test_arena(), &twohop__admin__cursor__descriptor);
    return world_admin(self, &request)->events;
}

const Twohop__Admin__Event *world_event(world *self, const char *id) {
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_SHOW_EVENT;
    request.show_event = (char *)id;
    const Twohop__Admin__Response *response = world_admin(self, &request);
    cr_assert_eq(response->kind_case, TWOHOP__ADMIN__RESPONSE__KIND_EVENT, "%s", response->refusal);
    return response->event;
}

const Twohop__Admin__Event *world_only_event(world *self) {
    const Twohop__Admin__EventPage *page = world_events(self);
    cr_assert_eq(page->n_events, 1, "%zu events are open:\n%s", page->n_events, world_log(self));
    return world_event(self, page->events[0]->id);
}

static const char *act(world *self, Twohop__Admin__Request__KindCase kind, const char *id,
                       bool force) {
    Twohop__Admin__Selection selection = TWOHOP__ADMIN__SELECTION__INIT;
    selection.ids = (char **)&id;
    selection.n_ids = 1;
    selection.force = force;
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = kind;
    request.resubmit_events = &selection; /* The kinds share one union. */
    return world_admin(self, &request)->actions->actions[0]->refusal;
}

const char *world_resubmit(world *self, const char *id) {
    return act(self, TWOHOP__ADMIN__REQUEST__KIND_RESUBMIT_EVENTS, id, false);
}

const char *world_force(world *self, const char *id) {
    return act(self, TWOHOP__ADMIN__REQUEST__KIND_RESUBMIT_EVENTS, id, true);
}

const char *world_discard(world *self, const char *id) {
    return act(self, TWOHOP__ADMIN__REQUEST__KIND_DISCARD_EVENTS, id, false);
}

static const char *edit_event(world *self, const char *id, Twohop__Admin__Edit *edit) {
    edit->id = (char *)id;
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = TWOHOP__ADMIN__REQUEST__KIND_EDIT_EVENT;
    request.edit_event = edit;
    const Twohop__Admin__Response *response = world_admin(self, &request);
    return response->kind_case == TWOHOP__ADMIN__RESPONSE__KIND_REFUSAL ? response->refusal : "";
}

const char *world_set_field(world *self, const char *id, const char *field, const char *value) {
    Twohop__Admin__Edit__Assignment assignment = TWOHOP__ADMIN__EDIT__ASSIGNMENT__INIT;
    assignment.field = (char *)field;
    assignment.value = (char *)value;
    Twohop__Admin__Edit edit = TWOHOP__ADMIN__EDIT__INIT;
    edit.assignments = (Twohop__Admin__Edit__Assignment *[]){&assignment};
    edit.n_assignments = 1;
    return edit_event(self, id, &edit);
}

const char *world_set_payload(world *self, const char *id, const char *json) {
    Twohop__Admin__Edit edit = TWOHOP__ADMIN__EDIT__INIT;
    edit.payload_json = (char *)json;
    return edit_event(self, id, &edit);
}

const char *path_of(const Twohop__Attempt *attempt) {
    const char *path = "";
    for (size_t index = 0; index < attempt->n_path; index++)
        path = text_of("%s%s%s", path, index == 0 ? "" : " > ", attempt->path[index]);
    return path;
}
