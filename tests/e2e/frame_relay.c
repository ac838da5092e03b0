#include "tests/e2e/frame_relay.h"

#include "tests/support/command.h"
#include "twohop/wire.pb-c.h"

#include <pthread.h>
#include <stdatomic.h>
#include <zmq.h>

struct frame_relay {
    void *context;
    void *front;
    void *back;
    const char *endpoint;
    pthread_t thread;
    zmq_msg_t client;
    uint64_t commit_tag;

    _Atomic relay_loss loss;
    atomic_bool then_all;
    atomic_size_t lost_count;
    atomic_bool is_ending;
};

static bool loses(frame_relay *self, relay_loss kind) {
    if (self->lost_count > 0 && self->loss != LOSE_RECEIPTS)
        return self->then_all;
    if (kind == LOSE_NOTHING || kind != self->loss)
        return false;
    self->lost_count++;
    return true;
}

static void pass_request(frame_relay *self, zmq_msg_t *frame) {
    zmq_msg_recv(&self->client, self->front, 0);
    zmq_msg_recv(frame, self->front, 0);
    Twohop__Wire__Request *request =
        twohop__wire__request__unpack(NULL, zmq_msg_size(frame), zmq_msg_data(frame));
    bool is_commit = request->kind_case == TWOHOP__WIRE__REQUEST__KIND_STEP &&
                     request->step->kind_case == TWOHOP__WIRE__STEP__KIND_COMMIT;
    if (is_commit)
        self->commit_tag = request->tag;
    twohop__wire__request__free_unpacked(request, NULL);
    if (!loses(self, is_commit ? LOSE_COMMIT : LOSE_NOTHING))
        zmq_msg_send(frame, self->back, ZMQ_DONTWAIT);
}

static relay_loss kind_of(const frame_relay *self, const Twohop__Wire__Reply *reply) {
    if (reply->kind_case == TWOHOP__WIRE__REPLY__KIND_DELIVERIES)
        return LOSE_DELIVERIES;
    if (reply->kind_case == TWOHOP__WIRE__REPLY__KIND_TAKEN)
        return LOSE_OFFER_REPLY;
    if (reply->kind_case == TWOHOP__WIRE__REPLY__KIND_RECEIPT)
        return LOSE_RECEIPTS;
    return reply->tag == self->commit_tag ? LOSE_COMMIT_REPLY : LOSE_NOTHING;
}

static void pass_reply(frame_relay *self, zmq_msg_t *frame) {
    zmq_msg_recv(frame, self->back, 0);
    Twohop__Wire__Reply *reply =
        twohop__wire__reply__unpack(NULL, zmq_msg_size(frame), zmq_msg_data(frame));
    relay_loss kind = kind_of(self, reply);
    twohop__wire__reply__free_unpacked(reply, NULL);
    if (loses(self, kind))
        return;
    zmq_send(self->front, zmq_msg_data(&self->client), zmq_msg_size(&self->client), ZMQ_SNDMORE);
    zmq_msg_send(frame, self->front, 0);
}

static void *run(void *argument) {
    frame_relay *self = argument;
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    while (!self->is_ending) {
        zmq_pollitem_t items[] = {{.socket = self->front, .events = ZMQ_POLLIN},
                                  {.socket = self->back, .events = ZMQ_POLLIN}};
        zmq_poll(items, HOP_COUNT(items), 10);
        if (items[0].revents != 0)
            pass_request(self, &frame);
        if (items[1].revents != 0)
            pass_reply(self, &frame);
    }
    zmq_msg_close(&frame);
    return NULL;
}

static void end(void *argument) {
    frame_relay *self = argument;
    self->is_ending = true;
    pthread_join(self->thread, NULL);
    zmq_msg_close(&self->client);
    zmq_close(self->front);
    zmq_close(self->back);
    zmq_ctx_term(self->context);
}

frame_relay *frame_relay_start(void) {
    frame_relay *self = HOP_NEW(test_arena(), frame_relay);
    self->context = zmq_ctx_new();
    zmq_ctx_set(self->context, ZMQ_BLOCKY, false);
    self->front = zmq_socket(self->context, ZMQ_ROUTER);
    self->back = zmq_socket(self->context, ZMQ_DEALER);
    self->endpoint = text_of("tcp://127.0.0.1:%d", free_port());
    cr_assert_eq(zmq_bind(self->front, self->endpoint), 0);
    cr_assert_eq(zmq_connect(self->back, text_of("ipc://%s", scratch_path(".twohop/socket"))), 0);
    zmq_msg_init(&self->client);
    pthread_create(&self->thread, NULL, run, self);
    at_test_end(end, self);
    return self;
}

const char *frame_relay_endpoint(const frame_relay *self) {
    return self->endpoint;
}

void frame_relay_lose(frame_relay *self, relay_loss loss, bool then_all) {
    self->loss = loss;
    self->lost_count = 0;
    self->then_all = then_all;
}

size_t frame_relay_lost_count(const frame_relay *self) {
    return self->lost_count;
}
