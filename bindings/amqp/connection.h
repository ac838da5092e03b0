/* A connection to a broker, with one channel open. Every call blocks, for a bounded time.
 *
 * An error is HOP_CONFLICT if the broker has refused something, and otherwise HOP_UNREACHABLE. It
 * says which broker, and holds no secret. After any, the connection is only good for closing. */
#pragma once

#include "bindings/amqp/alarm.h"
#include "runtime/base/bytes.h"
#include "runtime/base/error.h"
#include "twohop/worker.pb-c.h"

#include <amqp.h>
#include <pthread.h>

#define HOP_AMQP_CHANNEL 1
#define HOP_AMQP_TIMEOUT_MS 10000

typedef struct {
    const Twohop__Worker__Broker *broker;
    const char *name;              /* As the broker's operators see it. */
    amqp_connection_state_t state; /* NULL while it is closed. */
    size_t address;                /* The one that is in use, or is tried first. */
    bool is_blocked;               /* The broker takes no messages, for want of memory or disk. */
    bool is_garbled; /* What the broker has sent could not be read. It stays until it is cleared. */
    uint64_t deadline_ms; /* Or HOP_NEVER. */
    hop_alarm alarm;

    pthread_mutex_t lock; /* Guards the rest. */
    int socket_copy;
    bool is_cut;
} hop_amqp_connection;

/* It starts closed, and borrows both. */
void hop_amqp_init(hop_amqp_connection *connection, const Twohop__Worker__Broker *broker,
                   const char *name);
void hop_amqp_destroy(hop_amqp_connection *connection);

/* Tries each address. Unless `heartbeat_ms` is 0, its owner has to read frames that often. */
HOP_MUST_USE bool hop_amqp_connect(hop_amqp_connection *connection, uint64_t heartbeat_ms,
                                   hop_error *error);

/* Makes the calls that are under way at that steady time fail, but for the look-up of a host's
 * name. HOP_NEVER lifts it. */
HOP_MUST_USE bool hop_amqp_set_deadline(hop_amqp_connection *connection, uint64_t deadline_ms,
                                        hop_error *error);

/* A broker adds headers to a message whether or not they still fit a frame. This lets a connection
 * read such a one. It must not publish afterwards, as its own frames would be too large. */
HOP_MUST_USE bool hop_amqp_allow_large_frames(hop_amqp_connection *connection, hop_error *error);

/* Sends a request, and leaves its answer to hop_amqp_next_frame. While the library waits for an
 * answer, it keeps all deliveries that come first in memory. */
HOP_MUST_USE bool hop_amqp_send(hop_amqp_connection *connection, amqp_method_number_t method,
                                void *arguments, hop_error *error);

/* Both take a closed one. The second waits until the broker has seen all that was sent. */
void hop_amqp_drop(hop_amqp_connection *connection);
void hop_amqp_close(hop_amqp_connection *connection);

/* From any thread: makes the call under way fail, and all that follow. */
void hop_amqp_cut(hop_amqp_connection *connection);

/* Whether the last request of the library has succeeded. */
HOP_MUST_USE bool hop_amqp_check_reply(hop_amqp_connection *connection, hop_error *error);

/* The same for a status that the library has returned. */
HOP_MUST_USE bool hop_amqp_check_status(hop_amqp_connection *connection, int status,
                                        hop_error *error);

/* Reads a frame. Its type is 0 if none has come in time. It lasts until frames are released. */
HOP_MUST_USE bool hop_amqp_next_frame(hop_amqp_connection *connection, uint64_t timeout_ms,
                                      amqp_frame_t *frame, hop_error *error);

/* Frees the frames that have been read, unless more wait. The library would then look at each of
 * those, every time, and free nothing. */
static inline void hop_amqp_release_frames(const hop_amqp_connection *connection) {
    if (!amqp_frames_enqueued(connection->state))
        amqp_maybe_release_buffers(connection->state);
}

/* The arguments of a frame that is this method, or else NULL. */
static inline const void *hop_amqp_method(const amqp_frame_t *frame, amqp_method_number_t method) {
    return frame->frame_type == AMQP_FRAME_METHOD && frame->payload.method.id == method
               ? frame->payload.method.decoded
               : NULL;
}

/* Such as "the broker at host:5672". */
typedef struct {
    char text[320];
} hop_broker_text;

hop_broker_text hop_amqp_describe(const hop_amqp_connection *connection);

static inline amqp_bytes_t hop_amqp_bytes(hop_bytes bytes) {
    return (amqp_bytes_t){bytes.size, (void *)bytes.data};
}

static inline hop_bytes hop_bytes_of_amqp(amqp_bytes_t bytes) {
    return hop_bytes_at(bytes.bytes, bytes.len);
}

static inline amqp_table_entry_t hop_amqp_text_entry(const char *name, const char *value) {
    return (amqp_table_entry_t){amqp_cstring_bytes(name),
                                {AMQP_FIELD_KIND_UTF8, {.bytes = amqp_cstring_bytes(value)}}};
}
