/* The reference workload on another system. Each step runs in a process of its own, with its own
 * connection, and returns once it has dealt with every message. */
#pragma once

#include "tests/bench/tally.h"

/* How many messages a stage takes from its queue at once. */
#define STAGE_BATCH 1024

typedef struct {
    uint16_t port; /* On 127.0.0.1. */
    uint64_t count;
    uint64_t window;
    tally arrivals;
} peer_order;

/* A step that is NULL is left out. */
typedef struct {
    const char *name;
    void (*set_up)(const peer_order *order); /* Makes two empty durable queues, a and b. */
    void (*produce)(const peer_order *order);
    void (*forward)(const peer_order *order);
    void (*finish)(const peer_order *order);
} peer;

extern const peer nats_peer;
extern const peer postgres_peer;
extern const peer rabbitmq_peer;
extern const peer rabbitmq_128_peer;
extern const peer rabbitmq_1024_peer;
extern const peer rabbitmq_filler;
extern const peer rabbitmq_drainer;
extern const peer redis_peer;
