/* Whoever runs the engine's deliveries. Destinations are named by their index in the assembly.
 * The engine calls these only from hop_engine_turn; only `recall` calls the engine back. */
#pragma once

#include "runtime/base/delivery.h"
#include "runtime/schema/answer.h"
#include "twohop/worker.pb-c.h"

typedef Twohop__Worker__Outcome hop_outcome;
typedef Twohop__Worker__Question hop_question;

#define HOP_EVERY_TOKEN 0

/* The last delivery that fits may pass `bytes`, so that any message can be delivered. */
typedef struct {
    size_t count;
    size_t bytes;
} hop_room;

typedef struct {
    /* How much more it would take from `destination` now. */
    hop_room (*room)(void *self, size_t destination);
    /* Hands over a delivery whose dispatch is committed. The consumer copies what it keeps, and
     * answers in time with hop_engine_report. One that is extra comes even when there is no room.
     */
    void (*deliver)(void *self, const hop_delivery *delivery);
    /* Reports the delivery with `token`, or all of `destination` but its calls, as NOT_BEGUN if
     * that is so. */
    void (*recall)(void *self, size_t destination, uint64_t token);
    /* Answers what the delivery with `token` has asked with hop_engine_ask. */
    void (*respond)(void *self, uint64_t token, const hop_answer *answer);
    /* What keeps the deliveries of `destination` from running, or NULL. */
    const char *(*obstacle)(void *self, size_t destination);
    size_t (*worker_count)(void *self);
    /* The token of the delivery whose handler one of those runs now, or 0. May be NULL. */
    uint64_t (*running_token)(void *self, size_t worker);
} hop_consumer_operations;

typedef struct {
    const hop_consumer_operations *operations;
    void *self;
} hop_consumer;
