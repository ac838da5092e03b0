/* The thread that consumes an export's queue, and connects again for as long as it runs. */
#pragma once

#include "bindings/amqp/acknowledgements.h"
#include "bindings/amqp/thread.h"
#include "runtime/engine/broker/inlet.h"

typedef struct {
    bool has_changed;    /* The next two. */
    uint64_t connection; /* 0 if there is none. */
    hop_error outage;
    hop_arrivals arrivals;
    bool has_counts;
    hop_broker_counts counts;
    uint64_t counted_ms;
} hop_consumer_news;

typedef struct {
    hop_amqp_thread thread;

    /* Under its lock. */
    hop_inlet_wishes wishes;
    hop_arrivals decided;
    hop_consumer_news news;

    /* The thread's own. */
    hop_amqp_connection connection;
    uint64_t connection_number;
    hop_acknowledgements acknowledgements;
    uint64_t prefetch; /* Of the subscription, or 0. */
    uint64_t subscription_number;
    size_t held_size;
    uint64_t counted_ms;
    hop_broker_counts counts; /* Those that are under way. */
    int awaited_counts;
    uint64_t heartbeat_due_ms;
    bool has_choked;      /* The last connection has ended within a message. */
    uint64_t wary_end_ms; /* Until then it takes one message at a time, unless 0. */
    hop_arena scratch;
} hop_amqp_consumer;

/* `consumer` starts zeroed. The second follows even a failure, and sends the last fates. */
HOP_MUST_USE bool hop_amqp_consumer_start(hop_amqp_consumer *consumer, const hop_amqp_site *site,
                                          hop_error *error);
void hop_amqp_consumer_stop(hop_amqp_consumer *consumer);

/* From any thread: takes arrivals that are to be acknowledged or returned. */
void hop_amqp_consumer_settle(hop_amqp_consumer *consumer, hop_arrivals *decided);

/* From any thread: whether the arrival can still be settled. */
bool hop_amqp_consumer_holds(hop_amqp_consumer *consumer, const hop_arrival *arrival);

/* ---- On the engine's loop */

void hop_amqp_consumer_wish(hop_amqp_consumer *consumer, hop_inlet_wishes wishes);
void hop_amqp_consumer_report(hop_amqp_consumer *consumer, hop_inlet *inlet);
