/* The two queues of an export, at the broker. */
#pragma once

#include "bindings/amqp/connection.h"
#include "runtime/engine/broker/inlet.h"

/* The export's queue has to be there. Its backout queue is declared if it is not. */
HOP_MUST_USE bool hop_amqp_check_queues(hop_amqp_connection *connection, const hop_amqp_model *amqp,
                                        hop_error *error);

HOP_MUST_USE bool hop_amqp_count(hop_amqp_connection *connection, const hop_amqp_model *amqp,
                                 hop_broker_counts *counts, hop_error *error);
