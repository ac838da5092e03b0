/* New messages, and the producers that bring them to the exports. */
#include "probe.pb-c.h"
#include "runtime/engine/intake.h"
#include "tests/sim/instances/state.h"

#define MOST_PER_BATCH 3
#define LARGE_PADDING 1600

typedef struct {
    sim_deed deed;
    sim_item *items[MOST_PER_BATCH];
    Twohop__Wire__Batch batch;
    uint64_t confirmed_count;
} shipment;

sim_item *sim_new_item(simulation *self) {
    sim_roster *roster = &self->instances->roster;
    sim_component component = SIM_FLOW;
    if (sim_mishap(self, 30))
        component = sim_mishap(self, 70) ? SIM_KEYED : SIM_ORDERED;
    size_t key = component == SIM_ORDERED ? 0 : sim_below(self, ROSTER_KEY_COUNT);
    sim_operation operation = sim_mishap(self, 35) ? SIM_BEGIN : SIM_GO;
    return roster_add(roster, &roster->lines[(size_t)component * ROSTER_KEY_COUNT + key],
                      component == SIM_FLOW ? operation : SIM_RUN);
}

hop_bytes sim_payload_of(simulation *self, const sim_item *item) {
    static uint8_t padding[LARGE_PADDING];
    Probe__Job job = PROBE__JOB__INIT;
    job.count = item->tag;
    job.label = (char *)(item->operation == SIM_WAKE ? "" : item->line->key);
    job.padding = (ProtobufCBinaryData){sim_mishap(self, 5) ? sizeof padding : 0, padding};
    return hop_arena_pack(&self->arena, &job.base);
}

/* Each batch has a producer of its own: the scenario of handlers is the one to confuse those. */
static void ship(sim_deed *deed, hop_turn *turn) {
    shipment *self = (shipment *)deed;
    Twohop__Wire__Request request = TWOHOP__WIRE__REQUEST__INIT;
    Twohop__Wire__Reply reply = TWOHOP__WIRE__REPLY__INIT;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_HELLO;
    hop_intake_serve(turn, &request, &reply);

    self->confirmed_count = 0;
    if (reply.kind_case != TWOHOP__WIRE__REPLY__KIND_WELCOME)
        return;

    self->batch.producer = reply.welcome->producer;
    request.kind_case = TWOHOP__WIRE__REQUEST__KIND_BATCH;
    request.batch = &self->batch;
    hop_intake_serve(turn, &request, &reply);
    if (reply.kind_case == TWOHOP__WIRE__REPLY__KIND_RECEIPT)
        self->confirmed_count = reply.receipt->stored_through;
}

static void confirm(sim_deed *deed) {
    const shipment *self = (shipment *)deed;
    for (size_t index = 0; index < self->confirmed_count; index++)
        roster_store(&deed->run->instances->roster, self->items[index], ROSTER_EXPORT_SENDER);
}

void sim_send_items(simulation *self) {
    static char *const exports[SIM_COMPONENT_COUNT] = {"flows", "keys", "queue"};
    shipment *next = HOP_NEW(&self->arena, shipment);
    *next = (shipment){.deed = {.apply = ship, .conclude = confirm},
                       .batch = TWOHOP__WIRE__BATCH__INIT};
    next->batch.first_sequence = 1;
    for (size_t count = 1 + sim_below(self, MOST_PER_BATCH); count > 0; count--) {
        sim_item *item = sim_new_item(self);
        Twohop__Wire__Message *message =
            hop_arena_message(&self->arena, &twohop__wire__message__descriptor);
        message->export_name = exports[item->line->component];
        message->operation = (char *)roster_operation_name(item->operation);
        message->payload = hop_field_of_bytes(sim_payload_of(self, item));
        next->items[next->batch.n_messages] = item;
        HOP_PUSH(&self->arena, next->batch.messages, next->batch.n_messages, message);
    }
    sim_do(self, &next->deed);
}
