/* From the frames of a message to an arrival, and from that back to a message. */
#pragma once

#include "bindings/amqp/publisher.h"
#include "bindings/amqp/thread.h"
#include "runtime/engine/broker/arrival.h"

/* Reads the frames that follow a delivery, of which `envelope` has what the method said. */
HOP_MUST_USE hop_arrival *hop_amqp_read_arrival(const hop_amqp_thread *thread,
                                                hop_envelope envelope, hop_arena *scratch,
                                                hop_error *error);

/* Publishes it to the backout queue. Unless `origin` is empty, those headers take the place of the
 * origin that it has. */
HOP_MUST_USE bool hop_amqp_back_out(hop_amqp_publisher *publisher, const hop_amqp_model *amqp,
                                    const hop_arrival *arrival, hop_bytes origin, hop_error *error);
