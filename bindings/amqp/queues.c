#include "bindings/amqp/queues.h"

#include "runtime/base/arena.h"

/* Asking for a queue that is not there costs the channel. */
#define TRIAL_CHANNEL (HOP_AMQP_CHANNEL + 1)

/* Returns NULL if the broker has not said that it has the queue. */
static const amqp_queue_declare_ok_t *look_at(const hop_amqp_connection *connection,
                                              amqp_channel_t channel, const char *queue) {
    return amqp_queue_declare(connection->state, channel, amqp_cstring_bytes(queue), true, false,
                              false, false, amqp_empty_table);
}

static bool was_not_found(const hop_amqp_connection *connection) {
    amqp_rpc_reply_t reply = amqp_get_rpc_reply(connection->state);
    return reply.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION &&
           reply.reply.id == AMQP_CHANNEL_CLOSE_METHOD &&
           ((const amqp_channel_close_t *)reply.reply.decoded)->reply_code == AMQP_NOT_FOUND;
}

static bool check_queue(hop_amqp_connection *connection, const char *queue, hop_error *error) {
    if (look_at(connection, HOP_AMQP_CHANNEL, queue) != NULL)
        return true;
    if (!was_not_found(connection))
        return hop_amqp_check_reply(connection, error);
    return hop_error_set(error, HOP_CONFLICT,
                         "%s has no queue \"%s\" in the virtual host \"%.128s\". Declare it there, "
                         "or correct its name",
                         hop_amqp_describe(connection).text, queue,
                         connection->broker->addresses[connection->address]->virtual_host);
}

bool hop_amqp_ask_count(hop_amqp_connection *connection, const char *queue, hop_error *error) {
    amqp_queue_declare_t question = {.queue = amqp_cstring_bytes(queue), .passive = true};
    return hop_amqp_send(connection, AMQP_QUEUE_DECLARE_METHOD, &question, error);
}

bool hop_amqp_subscribe(hop_amqp_connection *connection, const char *queue, const char *name,
                        uint64_t prefetch, hop_error *error) {
    amqp_basic_qos_t limit = {.prefetch_count = (uint16_t)prefetch};
    amqp_basic_consume_t subscription = {.queue = amqp_cstring_bytes(queue),
                                         .consumer_tag = amqp_cstring_bytes(name)};
    return hop_amqp_send(connection, AMQP_BASIC_QOS_METHOD, &limit, error) &&
           hop_amqp_send(connection, AMQP_BASIC_CONSUME_METHOD, &subscription, error);
}

bool hop_amqp_unsubscribe(hop_amqp_connection *connection, const char *name, hop_error *error) {
    amqp_basic_cancel_t subscription = {.consumer_tag = amqp_cstring_bytes(name)};
    return hop_amqp_send(connection, AMQP_BASIC_CANCEL_METHOD, &subscription, error);
}

/* Each look at a message counts as a delivery, so the broker's limit on those must not apply. */
static bool declare_backout_queue(hop_amqp_connection *connection, const char *queue,
                                  hop_error *error) {
    amqp_table_entry_t arguments[] = {
        hop_amqp_text_entry("x-queue-type", "quorum"),
        {amqp_cstring_bytes("x-delivery-limit"), {AMQP_FIELD_KIND_I32, {.i32 = INT32_MAX}}}};
    amqp_queue_declare(connection->state, HOP_AMQP_CHANNEL, amqp_cstring_bytes(queue), false, true,
                       false, false, (amqp_table_t){HOP_COUNT(arguments), arguments});
    return hop_amqp_check_reply(connection, error) ||
           hop_error_prefix(error, "the backout queue \"%s\" is missing, and cannot be declared",
                            queue);
}

bool hop_amqp_check_queues(hop_amqp_connection *connection, const hop_amqp_model *amqp,
                           hop_error *error) {
    if (!check_queue(connection, amqp->queue, error))
        return false;
    if (amqp_channel_open(connection->state, TRIAL_CHANNEL) == NULL ||
        look_at(connection, TRIAL_CHANNEL, amqp->backout_queue) != NULL ||
        !was_not_found(connection))
        return hop_amqp_check_reply(connection, error);
    amqp_channel_close_ok_t closed = {0};
    int status =
        amqp_send_method(connection->state, TRIAL_CHANNEL, AMQP_CHANNEL_CLOSE_OK_METHOD, &closed);
    return hop_amqp_check_status(connection, status, error) &&
           declare_backout_queue(connection, amqp->backout_queue, error);
}
