/* The two queues of an export, at the broker. */
#pragma once

#include "bindings/amqp/connection.h"
#include "runtime/engine/broker/inlet.h"

/* The export's queue has to be there. Its backout queue is declared if it is not. */
HOP_MUST_USE bool hop_amqp_check_queues(hop_amqp_connection *connection, const hop_amqp_model *amqp,
                                        hop_error *error);

/* These three only send. The broker carries them out in order, and answers among its deliveries. */
HOP_MUST_USE bool hop_amqp_ask_count(hop_amqp_connection *connection, const char *queue,
                                     hop_error *error);
HOP_MUST_USE bool hop_amqp_subscribe(hop_amqp_connection *connection, const char *queue,
                                     const char *name, uint64_t prefetch, hop_error *error);
HOP_MUST_USE bool hop_amqp_unsubscribe(hop_amqp_connection *connection, const char *name,
                                       hop_error *error);
