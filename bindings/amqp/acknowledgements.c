#include "bindings/amqp/acknowledgements.h"

#include "runtime/base/bounds.h"
#include "runtime/base/clock.h"

#define LONGEST_WAIT_MS 10

enum { OPEN, DUE, SETTLED };

static uint8_t *state_of(const hop_acknowledgements *record, uint64_t tag) {
    return (uint8_t *)hop_buffer_bytes(&record->states).data + (tag - record->settled_through - 1);
}

static uint64_t last_tag(const hop_acknowledgements *record) {
    return record->settled_through + hop_buffer_size(&record->states);
}

uint64_t hop_acknowledgements_expect(hop_acknowledgements *record) {
    hop_buffer_append(&record->states, hop_bytes_at(&(uint8_t){OPEN}, 1));
    return last_tag(record);
}

void hop_acknowledgements_add(hop_acknowledgements *record, uint64_t tag) {
    *state_of(record, tag) = DUE;
    if (record->due_count++ == 0)
        record->waiting_since_ms = hop_system_steady_ms();
}

bool hop_acknowledgements_return(hop_acknowledgements *record, hop_amqp_connection *connection,
                                 uint64_t tag, hop_error *error) {
    *state_of(record, tag) = SETTLED;
    return hop_amqp_check_status(
        connection, amqp_basic_nack(connection->state, HOP_AMQP_CHANNEL, tag, false, true), error);
}

static bool acknowledge(hop_amqp_connection *connection, uint64_t tag, bool with_earlier,
                        hop_error *error) {
    return hop_amqp_check_status(
        connection, amqp_basic_ack(connection->state, HOP_AMQP_CHANNEL, tag, with_earlier), error);
}

/* The frame has to name a delivery that the broker still awaits. */
static bool send_front(hop_acknowledgements *record, hop_amqp_connection *connection,
                       hop_error *error) {
    uint64_t last_due = 0;
    uint64_t tag = record->settled_through;
    for (; tag < last_tag(record) && *state_of(record, tag + 1) != OPEN; tag++) {
        if (*state_of(record, tag + 1) != DUE)
            continue;
        last_due = tag + 1;
        record->due_count--;
    }
    hop_buffer_consume(&record->states, tag - record->settled_through);
    record->settled_through = tag;
    if (last_due == 0)
        return true;
    record->waiting_since_ms = hop_system_steady_ms();
    return acknowledge(connection, last_due, true, error);
}

static bool send_singly(hop_acknowledgements *record, hop_amqp_connection *connection,
                        hop_error *error) {
    for (uint64_t tag = last_tag(record); record->due_count > 0; tag--) {
        if (*state_of(record, tag) != DUE)
            continue;
        *state_of(record, tag) = SETTLED;
        record->due_count--;
        if (!acknowledge(connection, tag, false, error))
            return false;
    }
    return true;
}

bool hop_acknowledgements_send(hop_acknowledgements *record, hop_amqp_connection *connection,
                               bool is_final, hop_error *error) {
    if (!send_front(record, connection, error))
        return false;
    return (!is_final && hop_acknowledgements_wait_ms(record) > 0) ||
           send_singly(record, connection, error);
}

uint64_t hop_acknowledgements_wait_ms(const hop_acknowledgements *record) {
    if (record->due_count == 0)
        return HOP_NEVER;
    uint64_t waited_ms = hop_system_steady_ms() - record->waiting_since_ms;
    return LONGEST_WAIT_MS - hop_min(LONGEST_WAIT_MS, waited_ms);
}

void hop_acknowledgements_reset(hop_acknowledgements *record) {
    hop_buffer_free(&record->states);
    *record = (hop_acknowledgements){0};
}
