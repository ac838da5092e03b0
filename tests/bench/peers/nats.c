/* NATS JetStream: work-queue streams on file, with pull consumers. It confirms without a sync. */
#include "runtime/base/bounds.h"
#include "tests/bench/must.h"
#include "tests/bench/peers/peer.h"

#include <nats/nats.h>

/* Below the consumer's default limit of 1000 unacknowledged messages, so two batches overlap. */
#define FETCH_COUNT 500
#define TIMEOUT_MS 10000

typedef struct {
    natsConnection *connection;
    jsCtx *streams;
} session;

static void check(natsStatus status) {
    must(status == NATS_OK, natsStatus_GetText(status));
}

static session connect_to(const peer_order *order) {
    char url[32];
    snprintf(url, sizeof url, "nats://127.0.0.1:%d", order->port);
    natsOptions *options = NULL;
    check(natsOptions_Create(&options));
    check(natsOptions_SetURL(options, url));
    check(natsOptions_SetSendAsap(options, order->window == 1));
    session self = {0};
    check(natsConnection_Connect(&self.connection, options));
    check(natsConnection_JetStream(&self.streams, self.connection, NULL));
    return self;
}

static void declare(session self, const char *name) {
    jsStreamConfig stream;
    jsStreamConfig_Init(&stream);
    stream.Name = name;
    stream.Retention = js_WorkQueuePolicy;
    js_DeleteStream(self.streams, name, NULL, NULL);
    check(js_AddStream(NULL, self.streams, &stream, NULL, NULL));
}

static void set_up(const peer_order *order) {
    session self = connect_to(order);
    declare(self, "a");
    declare(self, "b");
}

static void produce(const peer_order *order) {
    session self = connect_to(order);
    uint8_t body[REFERENCE_BODY_SIZE] = {0};
    for (uint64_t sent = 0; sent < order->count;) {
        for (uint64_t end = hop_min(sent + order->window, order->count); sent < end; sent++) {
            label_write(body, (label){.number = sent});
            check(js_PublishAsync(self.streams, "a", body, sizeof body, NULL));
        }
        check(js_PublishAsyncComplete(self.streams, NULL));
    }
}

/* `target` is NULL for the last stage. */
static void handle(const peer_order *order, session self, natsMsgList batch, const char *target) {
    for (int index = 0; index < batch.Count; index++) {
        const char *body = natsMsg_GetData(batch.Msgs[index]);
        int size = natsMsg_GetDataLength(batch.Msgs[index]);
        if (target == NULL)
            tally_note(order->arrivals, label_read(hop_bytes_at(body, (size_t)size)));
        else
            check(js_PublishAsync(self.streams, target, body, size, NULL));
    }
    check(js_PublishAsyncComplete(self.streams, NULL));
    for (int index = 0; index < batch.Count; index++)
        check(natsMsg_Ack(batch.Msgs[index], NULL));
}

static void drain(const peer_order *order, const char *stream, const char *target) {
    session self = connect_to(order);
    natsSubscription *subscription = NULL;
    check(js_PullSubscribe(&subscription, self.streams, stream, "stage", NULL, NULL, NULL));
    for (uint64_t done = 0; done < order->count;) {
        natsMsgList batch = {0};
        natsSubscription_Fetch(&batch, subscription, FETCH_COUNT, TIMEOUT_MS, NULL);
        handle(order, self, batch, target);
        done += (uint64_t)batch.Count;
        natsMsgList_Destroy(&batch);
    }
    check(natsConnection_Flush(self.connection));
}

static void forward(const peer_order *order) {
    drain(order, "a", "b");
}

static void finish(const peer_order *order) {
    drain(order, "b", NULL);
}

const peer nats_peer = {"nats", set_up, produce, forward, finish};
