/* What <twohop/component.h> and <twohop/client.h> share. */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The release that these headers are of. What is built with them needs it, or a later one. */
#define HOP_RELEASE "0.1.0"

#define HOP_PUBLIC __attribute__((visibility("default")))
#define HOP_MUST_USE __attribute__((warn_unused_result))
#define HOP_PRINTF(text, rest) __attribute__((format(printf, text, rest)))

/* How to send one message. Make one with HOP_SEND; NULL stands for the defaults. */
typedef struct {
    size_t size;
    uint64_t delay_ms;          /* It is not delivered before this much time has passed. */
    const char *const *headers; /* HOP_HEADERS("tenant", "north", ...) */
    /* For a call with a callback: what hop_context gives there. */
    const ProtobufCMessage *context;
    /* For hop_client_call: the call takes effect once, however often it is made within a day. */
    const char *idempotency_key;

    uint64_t expires_ms; /* It is not delivered once this much time has passed. */
    bool best_effort;    /* It is confirmed before it is on disk, and discarded if undeliverable. */
    bool report;         /* If it is undeliverable, a copy goes to `reply_to`. */
    bool discard;        /* If it is undeliverable, it goes to no exception destination. */
    const char *reply_to;       /* A queue, such as "queue.answers". */
    const char *correlation_id; /* Its reply or report gets this, or else the message's id. */
    /* For a client that sends bytes to a queue: the full name of their type, such as "shop.Order".
     */
    const char *type;

    /* For a timer: what hop_cancel knows it by. It takes the place of an earlier one of the name.
     */
    const char *name;
} hop_send_options;

/* Names and values, in turn. */
#define HOP_HEADERS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* HOP_SEND(.delay_ms = 500) */
#define HOP_SEND(...) (&(const hop_send_options){.size = sizeof(hop_send_options), __VA_ARGS__})
