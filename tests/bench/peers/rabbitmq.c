/* RabbitMQ: quorum queues, with publisher confirmations and acknowledgements in batches. */
#include "tests/bench/must.h"
#include "tests/bench/peers/peer.h"

#include <amqp.h>
#include <amqp_tcp_socket.h>
#include <inttypes.h>

#define CHANNEL 1
#define PARCEL_PREFIX_SIZE 3
#define ACKNOWLEDGE_EVERY 128

static amqp_connection_state_t connect_to(const peer_order *order) {
    amqp_connection_state_t connection = amqp_new_connection();
    must(amqp_socket_open(amqp_tcp_socket_new(connection), "127.0.0.1", order->port) ==
             AMQP_STATUS_OK,
         "cannot connect to RabbitMQ");
    amqp_login(connection, "/", 0, AMQP_DEFAULT_FRAME_SIZE, 0, AMQP_SASL_METHOD_PLAIN, "twohop",
               "open-sesame");
    must(amqp_channel_open(connection, CHANNEL) != NULL &&
             amqp_confirm_select(connection, CHANNEL) != NULL,
         "cannot open a channel");
    return connection;
}

static amqp_connection_state_t subscribe(const peer_order *order, const char *queue,
                                         uint16_t prefetch) {
    amqp_connection_state_t connection = connect_to(order);
    amqp_basic_qos(connection, CHANNEL, 0, prefetch, false);
    amqp_basic_consume(connection, CHANNEL, amqp_cstring_bytes(queue), amqp_empty_bytes, false,
                       false, false, amqp_empty_table);
    return connection;
}

static void declare(amqp_connection_state_t connection, const char *queue) {
    amqp_table_entry_t type = {amqp_cstring_bytes("x-queue-type"),
                               {AMQP_FIELD_KIND_UTF8, {.bytes = amqp_cstring_bytes("quorum")}}};
    must(amqp_queue_declare(connection, CHANNEL, amqp_cstring_bytes(queue), false, true, false,
                            false, (amqp_table_t){1, &type}) != NULL,
         "cannot declare a queue");
    amqp_queue_purge(connection, CHANNEL, amqp_cstring_bytes(queue));
}

static void set_up(const peer_order *order) {
    amqp_connection_state_t connection = connect_to(order);
    declare(connection, "a");
    declare(connection, "b");
    amqp_connection_close(connection, AMQP_REPLY_SUCCESS);
}

/* `id` may be NULL. */
static void publish(amqp_connection_state_t connection, const char *queue, amqp_bytes_t body,
                    const char *id) {
    amqp_basic_properties_t properties = {._flags = AMQP_BASIC_DELIVERY_MODE_FLAG,
                                          .delivery_mode = AMQP_DELIVERY_PERSISTENT};
    if (id != NULL) {
        properties._flags |= AMQP_BASIC_MESSAGE_ID_FLAG;
        properties.message_id = amqp_cstring_bytes(id);
    }
    must(amqp_basic_publish(connection, CHANNEL, amqp_empty_bytes, amqp_cstring_bytes(queue), false,
                            false, &properties, body) == AMQP_STATUS_OK,
         "cannot publish");
}

static amqp_frame_t next_frame(amqp_connection_state_t connection) {
    amqp_maybe_release_buffers(connection);
    amqp_frame_t frame;
    must(amqp_simple_wait_frame(connection, &frame) == AMQP_STATUS_OK, "the connection has ended");
    return frame;
}

/* How many messages the frame says are confirmed, or 0. */
static uint64_t confirmed_by(const amqp_frame_t *frame) {
    if (frame->frame_type != AMQP_FRAME_METHOD || frame->payload.method.id != AMQP_BASIC_ACK_METHOD)
        return 0;
    const amqp_basic_ack_t *confirmation = frame->payload.method.decoded;
    return confirmation->delivery_tag;
}

static void publish_plain(amqp_connection_state_t connection, uint64_t number) {
    uint8_t body[REFERENCE_BODY_SIZE] = {0};
    label_write(body, (label){.number = number});
    publish(connection, "a", (amqp_bytes_t){sizeof body, body}, NULL);
}

/* A workload.Parcel, with an id, which twohop has to remember. */
static void publish_parcel(amqp_connection_state_t connection, uint64_t number) {
    uint8_t parcel[PARCEL_PREFIX_SIZE + REFERENCE_BODY_SIZE] = {0x0A, 0x80, 0x02};
    label_write(parcel + PARCEL_PREFIX_SIZE, (label){.number = number});
    char id[24];
    snprintf(id, sizeof id, "%" PRIu64, number);
    publish(connection, "a", (amqp_bytes_t){sizeof parcel, parcel}, id);
}

static void publish_all(const peer_order *order,
                        void (*publish_one)(amqp_connection_state_t, uint64_t)) {
    amqp_connection_state_t connection = connect_to(order);
    for (uint64_t sent = 0, done = 0; done < order->count;) {
        while (sent < order->count && sent - done < order->window)
            publish_one(connection, sent++);
        amqp_frame_t frame = next_frame(connection);
        if (confirmed_by(&frame) > done)
            done = confirmed_by(&frame);
    }
    amqp_connection_close(connection, AMQP_REPLY_SUCCESS);
}

static void produce(const peer_order *order) {
    publish_all(order, publish_plain);
}

static void fill(const peer_order *order) {
    publish_all(order, publish_parcel);
}

/* Deliveries and publications are numbered alike, so a confirmation says what to acknowledge. */
static void forward(const peer_order *order) {
    amqp_connection_state_t connection = subscribe(order, "a", STAGE_BATCH);
    for (uint64_t done = 0; done < order->count;) {
        amqp_frame_t frame = next_frame(connection);
        if (frame.frame_type == AMQP_FRAME_BODY)
            publish(connection, "b", frame.payload.body_fragment, NULL);
        if (confirmed_by(&frame) <= done)
            continue;
        done = confirmed_by(&frame);
        amqp_basic_ack(connection, CHANNEL, done, true);
    }
    amqp_connection_close(connection, AMQP_REPLY_SUCCESS);
}

/* It may always fetch ahead of what it acknowledges at once. */
static void consume(const peer_order *order, const char *queue, uint16_t acknowledge_every) {
    uint16_t prefetch = acknowledge_every < STAGE_BATCH ? STAGE_BATCH : 2 * acknowledge_every;
    amqp_connection_state_t connection = subscribe(order, queue, prefetch);
    for (uint64_t done = 0; done < order->count;) {
        amqp_frame_t frame = next_frame(connection);
        if (frame.frame_type != AMQP_FRAME_BODY)
            continue;
        hop_bytes body =
            hop_bytes_at(frame.payload.body_fragment.bytes, frame.payload.body_fragment.len);
        tally_note(order->arrivals,
                   label_read(hop_bytes_after(body, body.size - REFERENCE_BODY_SIZE)));
        done++;
        if (done % acknowledge_every == 0 || done == order->count)
            amqp_basic_ack(connection, CHANNEL, done, true);
    }
    amqp_connection_close(connection, AMQP_REPLY_SUCCESS);
}

static void finish(const peer_order *order) {
    consume(order, "b", ACKNOWLEDGE_EVERY);
}

static void consume_by_128(const peer_order *order) {
    consume(order, "a", 128);
}

static void consume_by_1024(const peer_order *order) {
    consume(order, "a", 1024);
}

const peer rabbitmq_peer = {"rabbitmq", set_up, produce, forward, finish};
const peer rabbitmq_128_peer = {"rabbitmq-128", set_up, produce, NULL, consume_by_128};
const peer rabbitmq_1024_peer = {"rabbitmq-1024", set_up, produce, NULL, consume_by_1024};
const peer rabbitmq_filler = {"rabbitmq-fill", set_up, fill, NULL, NULL};
const peer rabbitmq_drainer = {"rabbitmq-drain", NULL, NULL, NULL, consume_by_1024};
