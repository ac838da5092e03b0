/* The thread that publishes to an export's backout queue. A broker that is short of memory stops
 * reading a connection that publishes, and must still get the acknowledgements that would free it.
 */
#pragma once

#include "bindings/amqp/consumer.h"
#include "bindings/amqp/publisher.h"

typedef struct {
    hop_amqp_thread thread;
    hop_amqp_consumer *consumer; /* It acknowledges each message once that is confirmed. */
    hop_amqp_publisher publisher;

    /* Under its lock. */
    hop_arrivals waiting;
    bool has_news;
    hop_error trouble;
} hop_amqp_backout;

/* `backout` starts zeroed. The second follows even a failure, and comes before the consumer's. */
HOP_MUST_USE bool hop_amqp_backout_start(hop_amqp_backout *backout, hop_amqp_consumer *consumer,
                                         hop_error *error);
void hop_amqp_backout_stop(hop_amqp_backout *backout);

/* ---- On the engine's loop */

void hop_amqp_backout_add(hop_amqp_backout *backout, hop_arrival *arrival);
void hop_amqp_backout_report(hop_amqp_backout *backout, hop_inlet *inlet);
