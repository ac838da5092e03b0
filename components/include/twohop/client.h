/* Sending messages to a module, and calling it, from a program outside it. Link with
 * twohop::client.
 *
 * The client reconnects and resends by itself, across a restart of the engine too, and a message
 * is stored once however often it was sent. Messages are stored in the order of the calls.
 *
 * A client is used by one thread at a time, and does not survive fork(). */
#pragma once

#include <twohop/common.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hop_client hop_client;

/* After any result but the first, hop_client_error says why, and hop_client_confirmed says how many
 * messages are stored. The client has dropped the others, and can be used again. */
typedef enum {
    HOP_CLIENT_OK,
    HOP_CLIENT_REFUSED,         /* The first unconfirmed message was wrong. None was stored. */
    HOP_CLIENT_UNREACHABLE,     /* No engine answered in time. None was stored. */
    HOP_CLIENT_OUTCOME_UNKNOWN, /* The engine stopped answering. Some may have been stored. */
    HOP_CLIENT_FULL,            /* The module had no room in time. None was stored. */

    /* Only a call ends in these ways. */
    HOP_CLIENT_FAULT,       /* The answer is a fault, which hop_client_fault gives. */
    HOP_CLIENT_EXCEPTION,   /* A handler failed. The module does not try again. */
    HOP_CLIENT_UNAVAILABLE, /* The module, or what it depends on, cannot serve just now. */
} hop_client_status;

/* Make one with HOP_CLIENT; NULL, or a zero, stands for the default. */
typedef struct {
    size_t size;
    uint32_t window;     /* How many messages may be unconfirmed. The default is 1. */
    uint32_t timeout_ms; /* How long to try without progress. The default is 30 seconds. */
    /* For a module with `listen.curve`: the texts of its .pub file, and of this client's .key. */
    const char *server_key;
    const char *secret_key;
} hop_client_options;

/* HOP_CLIENT(.window = 1024) */
#define HOP_CLIENT(...)                                                                            \
    (&(const hop_client_options){.size = sizeof(hop_client_options), __VA_ARGS__})

/* Waits for the engine at `address`: an endpoint such as "tcp://127.0.0.1:7400", or a module's data
 * directory. NULL stands for $TWOHOP_DATA, or else ".twohop".
 * Sets `*client` even on failure, so that the error can be read; close it either way. */
HOP_PUBLIC HOP_MUST_USE hop_client_status hop_client_open(hop_client **client, const char *address,
                                                          const hop_client_options *options);

/* Sends a copy of `message` to a one-way operation of an export; `options` may be NULL.
 * With a window of 1 it returns once the message is on disk. With a larger one it waits only while
 * the window is full, so a failure that it returns may be that of an earlier message. */
HOP_PUBLIC HOP_MUST_USE hop_client_status hop_client_send(hop_client *client,
                                                          const char *export_name,
                                                          const char *operation,
                                                          const ProtobufCMessage *message,
                                                          const hop_send_options *options);

/* The same, for a message that is packed already. */
HOP_PUBLIC HOP_MUST_USE hop_client_status hop_client_send_bytes(hop_client *client,
                                                                const char *export_name,
                                                                const char *operation,
                                                                const void *bytes, size_t size,
                                                                const hop_send_options *options);

/* Flushes, calls an operation of an export, and waits for its answer, for as long as the client's
 * time-out. On HOP_CLIENT_OK, `*answer` is a message of `answer_type` that lasts until the next
 * send or call. Without an idempotency key in `options` the call is never repeated, and after
 * HOP_CLIENT_OUTCOME_UNKNOWN nobody can tell whether it has taken effect. */
HOP_PUBLIC HOP_MUST_USE hop_client_status
hop_client_call(hop_client *client, const char *export_name, const char *operation,
                const ProtobufCMessage *message, const ProtobufCMessageDescriptor *answer_type,
                void **answer, const hop_send_options *options);

/* The last call's fault, if it has this type. Otherwise NULL. It lasts as an answer does. */
HOP_PUBLIC void *hop_client_fault(hop_client *client, const ProtobufCMessageDescriptor *type);

/* Waits until every message is on disk. */
HOP_PUBLIC HOP_MUST_USE hop_client_status hop_client_flush(hop_client *client);

/* How many messages have been confirmed since the client was opened. */
HOP_PUBLIC uint64_t hop_client_confirmed(hop_client *client);

/* The text of the last failure that a call returned. It lasts until the next failure. */
HOP_PUBLIC const char *hop_client_error(const hop_client *client);

/* Flushes, and frees the client. To learn whether that worked, flush first. Takes NULL. */
HOP_PUBLIC void hop_client_close(hop_client *client);

#ifdef __cplusplus
}
#endif
