#include "tests/fuzz/flow_rig.h"

#include <assert.h>

#include "tests/support/linked_probe.h"

#define LARGE_STATE 1100
#define TIMER_MS 500

#define STEER(name) TWOHOP__ADMIN__STEER_INSTANCE__OPERATION__##name
#define ASK(self, kind, argument) ask(self, TWOHOP__ADMIN__REQUEST__KIND_##kind, argument)

static const Twohop__Admin__Response *ask(rig *self, Twohop__Admin__Request__KindCase kind,
                                          void *argument) {
    Twohop__Admin__Request request = TWOHOP__ADMIN__REQUEST__INIT;
    request.kind_case = kind;
    request.get_status = argument; /* They are a union. */
    return rig_admin(self, &request);
}

static void post(rig *self, char *operation, const char *key) {
    const Twohop__Wire__Reply *greeting = rig_serve(self, rig_hello(&self->arena));
    Twohop__Wire__Message message = TWOHOP__WIRE__MESSAGE__INIT;
    message.export_name = "flows";
    message.operation = operation;
    message.payload = hop_field_of_bytes(probe_job(key, "", &self->arena));
    Twohop__Wire__Batch batch = TWOHOP__WIRE__BATCH__INIT;
    batch.producer = greeting->welcome->producer;
    batch.first_sequence = 1;
    batch.messages = (Twohop__Wire__Message *[]){&message};
    batch.n_messages = 1;
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_BATCH;
    request.batch = &batch;
    rig_serve(self, hop_arena_pack(&self->arena, &request.base));

    Twohop__Wire__Goodbye goodbye = TWOHOP__WIRE__GOODBYE__INIT;
    goodbye.producer = batch.producer;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_GOODBYE;
    request.goodbye = &goodbye;
    rig_serve(self, hop_arena_pack(&self->arena, &request.base));
}

/* Ends the latest delivery with a large state and a timer. */
static void succeed(rig *self, bool completes) {
    Twohop__Worker__Step step = TWOHOP__WORKER__STEP__INIT;
    step.sets_state = true;
    step.state = hop_field_of_bytes(
        probe_job("", hop_arena_printf(&self->arena, "%*s", LARGE_STATE, ""), &self->arena));
    step.completes = completes;
    Twohop__Worker__Send timer = TWOHOP__WORKER__SEND__INIT;
    timer.target = RIG_FLOW;
    timer.operation = "Wake";
    timer.name = "alarm";
    timer.delay_ms = TIMER_MS;

    hop_outcome outcome = TWOHOP__WORKER__OUTCOME__INIT;
    outcome.token = self->tokens[--self->token_count];
    outcome.step = &step;
    outcome.sends = (Twohop__Worker__Send *[]){&timer};
    outcome.n_sends = 1;
    hop_engine_report(self->engine, &outcome);
    hop_engine_turn(self->engine);
}

void rig_begin_flow(rig *self) {
    size_t earlier_count = self->token_count;
    post(self, "Begin", "x");
    succeed(self, false);
    post(self, "Go", "x");
    post(self, "Go", "x");
    assert(self->token_count == earlier_count + 1);
}

static const Twohop__Admin__Response *steer(rig *self, Twohop__Admin__InstanceName *name,
                                            Twohop__Admin__SteerInstance__Operation operation) {
    Twohop__Admin__SteerInstance order = TWOHOP__ADMIN__STEER_INSTANCE__INIT;
    order.name = name;
    order.operation = operation;
    return ASK(self, STEER_INSTANCE, &order);
}

void rig_add_every_instance(rig *self) {
    Twohop__Admin__InstanceName name = TWOHOP__ADMIN__INSTANCE_NAME__INIT;
    name.component = "f";
    name.key = "x";
    const Twohop__Admin__Response *response = steer(self, &name, STEER(SUSPEND));
    assert(*response->instance->pending != '\0');

    post(self, "Begin", "zombie");
    post(self, "Go", "zombie");
    succeed(self, true);
    post(self, "Begin", "completed");
    succeed(self, true);
    post(self, "Begin", "held");
    post(self, "Go", "held");
    rig_fail_one(self, TWOHOP__REASON__REJECTED);

    Twohop__Admin__Break breakpoint = TWOHOP__ADMIN__BREAK__INIT;
    breakpoint.component = "f";
    breakpoint.key = "stopped";
    ASK(self, SET_BREAKPOINT, &breakpoint);
    post(self, "Begin", "stopped");
}

static void look_and_terminate(rig *self, const Twohop__Admin__Instance *instance) {
    Twohop__Admin__InstanceName name = TWOHOP__ADMIN__INSTANCE_NAME__INIT;
    name.component = instance->component;
    name.key = instance->key;
    name.id = instance->id;
    Twohop__Admin__ShowInstance show = TWOHOP__ADMIN__SHOW_INSTANCE__INIT;
    show.name = &name;
    ASK(self, SHOW_INSTANCE, &show);

    Twohop__Admin__Selection selection = TWOHOP__ADMIN__SELECTION__INIT;
    selection.destination = instance->destination;
    selection.key = instance->key;
    selection.instance = instance->id;
    Twohop__Admin__ListMessages messages = TWOHOP__ADMIN__LIST_MESSAGES__INIT;
    messages.selection = &selection;
    ASK(self, LIST_MESSAGES, &messages);
    steer(self, &name, STEER(TERMINATE));
}

void rig_terminate_instances(rig *self) {
    Twohop__Admin__ListInstances search = TWOHOP__ADMIN__LIST_INSTANCES__INIT;
    search.has_ended_too = true;
    const Twohop__Admin__Response *list = ASK(self, LIST_INSTANCES, &search);
    if (list == NULL || list->kind_case != TWOHOP__ADMIN__RESPONSE__KIND_INSTANCES)
        return;
    for (size_t index = 0; index < list->instances->n_instances; index++)
        look_and_terminate(self, list->instances->instances[index]);
}
