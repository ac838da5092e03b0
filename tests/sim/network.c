/* The network under the module's links to itself. It loses, delays and repeats frames, and keeps
 * requests on their way through a restart. */
#include "runtime/base/bounds.h"
#include "runtime/engine/forwarder.h"
#include "runtime/engine/intake.h"
#include "tests/sim/state.h"

#include <inttypes.h>

#define MOST_REMEMBERED 6
#define MOST_DESTINATIONS 32

typedef struct {
    hop_task task;
    simulation *run;
    size_t link; /* The destination that feeds it. */
    const Twohop__Wire__Request *request;
    Twohop__Wire__Reply reply;
    uint64_t start_number; /* Of the sender. Its connection, and the way back, end with it. */
} frame;

struct sim_network {
    frame **sent;
    size_t sent_count;
    const Twohop__Wire__Reply *replies[MOST_DESTINATIONS]; /* On their way back, by link. */
    uint64_t start_number;
};

sim_network *sim_network_new(simulation *self) {
    return HOP_NEW(&self->arena, sim_network);
}

void sim_network_restart(simulation *self) {
    self->network->start_number++;
    memset(self->network->replies, 0, sizeof self->network->replies);
}

/* Returns NULL unless the destination feeds a link. */
static hop_forwarder *forwarder_of(const simulation *self, size_t link) {
    assert(link < MOST_DESTINATIONS);
    return hop_engine_forwarder(self->engine, link);
}

static void *copy_of(simulation *self, const ProtobufCMessage *message) {
    return hop_arena_unpack(&self->arena, message->descriptor,
                            hop_arena_pack(&self->arena, message));
}

static bool is_lost(simulation *self, uint64_t tag) {
    if (!sim_mishap(self, 15))
        return false;
    sim_note(&self->journal, SIM_LOST_FRAME, "with tag %" PRIu64, tag);
    return true;
}

static void apply(hop_task *task, hop_turn *turn) {
    frame *self = (frame *)task;
    hop_intake_serve(turn, self->request, &self->reply);
}

static void finish(hop_task *task, const hop_error *failure) {
    frame *self = (frame *)task;
    sim_network *network = self->run->network;
    if (failure != NULL)
        hop_reply_problem(&self->reply, TWOHOP__WIRE__PROBLEM__CODE__TRY_AGAIN, failure->text,
                          &self->run->arena);
    if (self->start_number == network->start_number && !is_lost(self->run, self->reply.tag))
        network->replies[self->link] = copy_of(self->run, &self->reply.base);
}

static void arrive(simulation *self, const frame *sent) {
    frame *copy = HOP_NEW(&self->arena, frame);
    *copy = *sent;
    sim_submit(self, &copy->task);
}

static void send_next(simulation *self, size_t link) {
    sim_network *network = self->network;
    const Twohop__Wire__Request *request =
        hop_forwarder_next(forwarder_of(self, link), &self->arena);
    if (request == NULL)
        return;
    frame *next = HOP_NEW(&self->arena, frame);
    *next = (frame){.task = {.apply = apply, .finish = finish},
                    .run = self,
                    .link = link,
                    .request = copy_of(self, &request->base),
                    .reply = TWOHOP__WIRE__REPLY__INIT,
                    .start_number = network->start_number};
    next->reply.tag = request->tag;
    HOP_PUSH(&self->arena, network->sent, network->sent_count, next);
    if (!is_lost(self, request->tag))
        arrive(self, next);
}

static void carry_link(simulation *self, size_t link) {
    sim_network *network = self->network;
    if (network->replies[link] != NULL) {
        hop_forwarder_take(forwarder_of(self, link), network->replies[link]);
        network->replies[link] = NULL;
        self->turn_due_ms = 0;
    }
    send_next(self, link);
}

void sim_carry(simulation *self) {
    const sim_network *network = self->network;
    for (size_t link = 0; link < self->assembly->destination_count; link++)
        if (forwarder_of(self, link) != NULL)
            carry_link(self, link);
    if (network->sent_count > 0 && sim_mishap(self, 10))
        arrive(self, network->sent[network->sent_count - 1 -
                                   sim_below(self, hop_min(network->sent_count, MOST_REMEMBERED))]);
}

uint64_t sim_network_wait_ms(const simulation *self) {
    uint64_t wait_ms = HOP_NEVER;
    for (size_t link = 0; link < self->assembly->destination_count; link++) {
        if (self->network->replies[link] != NULL)
            return 0;
        if (forwarder_of(self, link) != NULL)
            wait_ms = hop_min(wait_ms, hop_forwarder_wait_ms(forwarder_of(self, link)));
    }
    return wait_ms;
}

bool sim_link_is_held(const simulation *self) {
    for (size_t link = 0; link < self->assembly->destination_count; link++)
        if (forwarder_of(self, link) != NULL &&
            hop_forwarder_outage(forwarder_of(self, link)) != NULL)
            return true;
    return false;
}
