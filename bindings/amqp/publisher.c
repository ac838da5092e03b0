#include "bindings/amqp/publisher.h"

#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"

#include <stdio.h>

static bool answers_last(const hop_amqp_publisher *self, uint64_t tag) {
    return tag == self->sent_count;
}

/* A message that is returned is confirmed as well, afterwards. */
static void take_frame(hop_amqp_publisher *self, const amqp_frame_t *frame) {
    const amqp_basic_return_t *returned = hop_amqp_method(frame, AMQP_BASIC_RETURN_METHOD);
    const amqp_basic_nack_t *refused = hop_amqp_method(frame, AMQP_BASIC_NACK_METHOD);
    const amqp_basic_ack_t *confirmed = hop_amqp_method(frame, AMQP_BASIC_ACK_METHOD);
    if (returned != NULL)
        hop_error_set(&self->refusal, HOP_CONFLICT,
                      "%s has no queue for the routing key \"%.*s\" of the exchange \"%.*s\". "
                      "Declare or bind one",
                      hop_amqp_describe(&self->connection).text, (int)returned->routing_key.len,
                      (const char *)returned->routing_key.bytes, (int)returned->exchange.len,
                      returned->exchange.len == 0 ? "" : (const char *)returned->exchange.bytes);
    if (refused != NULL && answers_last(self, refused->delivery_tag)) {
        hop_error_set(&self->refusal, HOP_CONFLICT,
                      "%s has refused the message. Its queue may be full",
                      hop_amqp_describe(&self->connection).text);
        self->is_answered = true;
    }
    self->is_answered |= confirmed != NULL && answers_last(self, confirmed->delivery_tag);
}

/* Sets `has_come` unless the time has run out. */
static bool read_frame(hop_amqp_publisher *self, uint64_t timeout_ms, bool *has_come,
                       hop_error *error) {
    amqp_frame_t frame;
    if (!hop_amqp_next_frame(&self->connection, timeout_ms, &frame, error))
        return false;
    *has_come = frame.frame_type != 0;
    take_frame(self, &frame);
    hop_amqp_release_frames(&self->connection);
    return true;
}

/* The broker may have gone away since the last message, which is not to cost this one a try. */
static bool get_ready(hop_amqp_publisher *self, hop_error *error) {
    for (bool has_come = true; self->connection.state != NULL && has_come;)
        if (!read_frame(self, 0, &has_come, error))
            hop_amqp_drop(&self->connection);
    if (self->connection.state != NULL)
        return true;

    self->sent_count = 0;
    *self->key = '\0';
    if (!hop_amqp_connect(&self->connection, 0, error))
        return false;
    amqp_confirm_select(self->connection.state, HOP_AMQP_CHANNEL);
    return hop_amqp_check_reply(&self->connection, error);
}

static bool send_letter(hop_amqp_publisher *self, const hop_amqp_letter *letter, hop_error *error) {
    amqp_basic_properties_t properties = letter->properties;
    properties._flags |= AMQP_BASIC_DELIVERY_MODE_FLAG;
    properties.delivery_mode = AMQP_DELIVERY_PERSISTENT;
    self->sent_count++;
    self->is_answered = false;
    self->refusal = (hop_error){0};
    snprintf(self->key, sizeof self->key, "%s", letter->key);
    int status = amqp_basic_publish(
        self->connection.state, HOP_AMQP_CHANNEL, amqp_cstring_bytes(letter->exchange),
        amqp_cstring_bytes(letter->routing_key), !letter->may_be_unroutable, false, &properties,
        hop_amqp_bytes(letter->body));
    return hop_amqp_check_status(&self->connection, status, error);
}

/* Returns at an answer, and also when the broker blocks. */
static bool await_answer(hop_amqp_publisher *self, uint64_t deadline_ms, hop_error *error) {
    while (!self->is_answered && !self->connection.is_blocked) {
        bool has_come = false;
        uint64_t left_ms = deadline_ms - hop_min(deadline_ms, hop_system_steady_ms());
        if (!read_frame(self, left_ms, &has_come, error))
            return false;
        if (!has_come)
            return hop_amqp_check_status(&self->connection, AMQP_STATUS_TIMEOUT, error);
    }
    return true;
}

static bool is_last(const hop_amqp_publisher *self, const hop_amqp_letter *letter) {
    return *self->key != '\0' && hop_text_equals(self->key, letter->key);
}

static bool hand_in(hop_amqp_publisher *self, const hop_amqp_letter *letter, hop_error *error) {
    hop_amqp_connection *connection = &self->connection;
    hop_broker_text broker = hop_amqp_describe(connection);
    uint64_t deadline_ms = hop_system_steady_ms() + letter->timeout_ms;
    bool is_in =
        hop_amqp_set_deadline(connection, deadline_ms, error) && get_ready(self, error) &&
        (is_last(self, letter) || connection->is_blocked || send_letter(self, letter, error)) &&
        await_answer(self, deadline_ms, error);
    if (!is_in && hop_system_steady_ms() >= deadline_ms)
        hop_error_set(error, HOP_UNREACHABLE, "%s has not confirmed the message in %s", broker.text,
                      hop_format_duration(letter->timeout_ms).text);
    return hop_amqp_set_deadline(connection, HOP_NEVER, error) && is_in;
}

bool hop_amqp_publish(hop_amqp_publisher *publisher, const hop_amqp_letter *letter,
                      hop_error *error) {
    if (!hand_in(publisher, letter, error)) {
        hop_amqp_drop(&publisher->connection);
        return false;
    }
    if (!is_last(publisher, letter) || !publisher->is_answered)
        return hop_error_set(error, HOP_UNREACHABLE,
                             "%s blocks publishers, as it is short of memory or disk",
                             hop_amqp_describe(&publisher->connection).text);
    *publisher->key = '\0';
    *error = publisher->refusal;
    return error->code == HOP_NO_ERROR;
}
