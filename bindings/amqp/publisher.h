/* Publishes one message at a time, and waits until the broker has confirmed it. */
#pragma once

#include "bindings/amqp/connection.h"

typedef struct {
    const char *exchange;
    const char *routing_key;
    amqp_basic_properties_t properties; /* It is made persistent whatever these say. */
    hop_bytes body;
    bool may_be_unroutable;
    const char *key;     /* The same on each try. */
    uint64_t timeout_ms; /* For all of connecting, writing and the confirmation. */
} hop_amqp_letter;

/* Its connection is made when it is first needed, and again after it is lost. */
typedef struct {
    hop_amqp_connection connection;
    uint64_t sent_count;
    /* Of the last message. It may be confirmed long after, if it has met a blocked broker. */
    char key[128];
    bool is_answered;
    hop_error refusal;
} hop_amqp_publisher;

/* Sets HOP_CONFLICT if the broker has refused the message or has no queue for it. After
 * HOP_UNREACHABLE it may have been published. */
HOP_MUST_USE bool hop_amqp_publish(hop_amqp_publisher *publisher, const hop_amqp_letter *letter,
                                   hop_error *error);
