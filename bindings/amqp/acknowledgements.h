/* The deliveries of one channel that the broker awaits a word on. One frame can acknowledge all up
 * to a tag, which costs the broker far less than a frame for each. Deliveries end out of order, so
 * an acknowledgement waits a moment for those before it. A zeroed record is that of a new channel.
 */
#pragma once

#include "bindings/amqp/connection.h"
#include "runtime/base/buffer.h"

typedef struct {
    hop_buffer states; /* A byte for each delivery, from the first that is not settled. */
    uint64_t settled_through;
    uint64_t due_count;
    uint64_t waiting_since_ms;
} hop_acknowledgements;

/* Adds a delivery, and returns its tag: a broker numbers them from 1, with no gaps. */
uint64_t hop_acknowledgements_expect(hop_acknowledgements *record);

/* Each takes the tag of a delivery that is expected, once. The second is sent at once. */
void hop_acknowledgements_add(hop_acknowledgements *record, uint64_t tag);
HOP_MUST_USE bool hop_acknowledgements_return(hop_acknowledgements *record,
                                              hop_amqp_connection *connection, uint64_t tag,
                                              hop_error *error);

/* Sends what need not wait, or with `is_final` all. */
HOP_MUST_USE bool hop_acknowledgements_send(hop_acknowledgements *record,
                                            hop_amqp_connection *connection, bool is_final,
                                            hop_error *error);

/* How long until there is more to send, or HOP_NEVER. */
uint64_t hop_acknowledgements_wait_ms(const hop_acknowledgements *record);

static inline bool hop_acknowledgements_are_open(const hop_acknowledgements *record) {
    return hop_buffer_size(&record->states) > 0;
}

void hop_acknowledgements_reset(hop_acknowledgements *record);
