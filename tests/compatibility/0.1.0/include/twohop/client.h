/* Sending messages to a module, calling it, and receiving from its queues and topics, from a
 * program outside it. Link with twohop::client.
 *
 * The client reconnects and resends by itself, across a restart of the engine too, and a message
 * is stored once however often it was sent. Messages are stored in the order of the calls.
 *
 * A client, or a session with all that it has received, is used by one thread at a time, and does
 * not survive fork(). */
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

    /* Only a session ends so: it has lost its hold on what it had received, which comes again. */
    HOP_CLIENT_ROLLED_BACK,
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
 * directory. NULL stands for $TWOHOP_DATA, or else ".twohop". For an engine with a standby it is
 * both endpoints, with a comma between them.
 * Sets `*client` even on failure, so that the error can be read; close it either way. */
HOP_PUBLIC HOP_MUST_USE hop_client_status hop_client_open(hop_client **client, const char *address,
                                                          const hop_client_options *options);

/* Sends a copy of `message` to a one-way operation of an export, or to "queue.NAME" or
 * "topic.NAME". `options` may be NULL, and so may `operation` for a queue that holds any type.
 * With a window of 1 it returns once the message is on disk, or for a best-effort one, once the
 * engine has it. With a larger one it waits only while the window is full, so a failure that it
 * returns may be that of an earlier message. */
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

/* ---- Sessions
 *
 * A session receives from queues and topics, and sends. A message that it has received is settled
 * by an acknowledgement, a commit or a rollback. A thread of the session keeps its hold on the
 * unsettled ones, however long the program takes, and reconnects.
 *
 * A call that the session's mode does not have returns HOP_CLIENT_REFUSED. After any failure
 * hop_session_error says why, and the session can be used again. */

typedef struct hop_session hop_session;

/* It lasts until it is settled and hop_session_receive is called again, or the session is closed.
 * In the modes that acknowledge by themselves, that is until the next hop_session_receive. */
typedef struct hop_received hop_received;

typedef enum {
    HOP_AUTO_ACKNOWLEDGE,    /* Each message is acknowledged, on disk, before it is handed out. */
    HOP_CLIENT_ACKNOWLEDGE,  /* The program acknowledges. */
    HOP_DUPS_OK_ACKNOWLEDGE, /* Earlier messages are acknowledged ten at a time, without waiting. */
    HOP_NO_ACKNOWLEDGE,      /* The engine removes each message as it sends it. */
    HOP_TRANSACTED,          /* Sends and acknowledgements take effect together, at a commit. */
} hop_session_mode;

/* Make one with HOP_SESSION; NULL, or a zero, stands for the default. */
typedef struct {
    size_t size;
    hop_session_mode mode;
    uint32_t timeout_ms; /* How long to try without progress. The default is 30 seconds. */
    uint32_t prefetch;   /* The most messages to fetch ahead. The default is 1024. */
    /* As in hop_client_options. */
    const char *server_key;
    const char *secret_key;
} hop_session_options;

/* HOP_SESSION(.mode = HOP_TRANSACTED) */
#define HOP_SESSION(...)                                                                           \
    (&(const hop_session_options){.size = sizeof(hop_session_options), __VA_ARGS__})

/* For a topic. Make one with HOP_SUBSCRIBE; NULL stands for the defaults. */
typedef struct {
    size_t size;
    const char *filter;       /* Such as "score < 500". The default takes every message. */
    const char *durable_name; /* With one, the subscription collects until it is removed. */
} hop_subscribe_options;

/* HOP_SUBSCRIBE(.durable_name = "audit") */
#define HOP_SUBSCRIBE(...)                                                                         \
    (&(const hop_subscribe_options){.size = sizeof(hop_subscribe_options), __VA_ARGS__})

#define HOP_WAIT_FOR_EVER UINT64_MAX

/* As hop_client_open. */
HOP_PUBLIC HOP_MUST_USE hop_client_status hop_session_open(hop_session **session,
                                                           const char *address,
                                                           const hop_session_options *options);

/* Adds to what the session receives from: "queue.NAME", "topic.NAME", "subscription.NAME" or
 * "system.exception". The prefix may be left out if only one has the rest. */
HOP_PUBLIC HOP_MUST_USE hop_client_status hop_session_subscribe(
    hop_session *session, const char *source, const hop_subscribe_options *options);

/* Removes a durable subscription, with its messages. No other session may be receiving from it. */
HOP_PUBLIC HOP_MUST_USE hop_client_status hop_session_unsubscribe(hop_session *session,
                                                                  const char *durable_name);

/* Makes a queue that ends with the session, and receives from it. `*name` serves as a `reply_to`,
 * and lasts as long as the session. */
HOP_PUBLIC HOP_MUST_USE hop_client_status hop_session_temporary_queue(hop_session *session,
                                                                      const char **name);

/* As hop_client_send with a window of 1. A transacted session only checks the message, and keeps a
 * copy for the commit; a failure leaves the transaction as it was. */
HOP_PUBLIC HOP_MUST_USE hop_client_status hop_session_send(hop_session *session,
                                                           const char *destination,
                                                           const char *operation,
                                                           const ProtobufCMessage *message,
                                                           const hop_send_options *options);

/* The same, for a message that is packed already. */
HOP_PUBLIC HOP_MUST_USE hop_client_status hop_session_send_bytes(hop_session *session,
                                                                 const char *destination,
                                                                 const char *operation,
                                                                 const void *bytes, size_t size,
                                                                 const hop_send_options *options);

/* Sends `message` to the `reply_to` of `request`, with its correlation id, or else its id. */
HOP_PUBLIC HOP_MUST_USE hop_client_status hop_session_reply(hop_session *session,
                                                            const hop_received *request,
                                                            const ProtobufCMessage *message);

/* Sets `*received` to the next message, or to NULL if none comes within `wait_ms`, which may be 0
 * or HOP_WAIT_FOR_EVER. Returns HOP_CLIENT_UNREACHABLE when no engine has answered for the
 * session's time-out; a message that has come may wait that long for the engine's word. */
HOP_PUBLIC HOP_MUST_USE hop_client_status hop_session_receive(hop_session *session,
                                                              uint64_t wait_ms,
                                                              hop_received **received);

/* For HOP_CLIENT_ACKNOWLEDGE: acknowledges all that the session has received so far, or one message
 * alone. The results are those of hop_session_commit. */
HOP_PUBLIC HOP_MUST_USE hop_client_status hop_session_acknowledge(hop_session *session);
HOP_PUBLIC HOP_MUST_USE hop_client_status hop_session_acknowledge_one(hop_session *session,
                                                                      hop_received *received);

/* For HOP_TRANSACTED: stores the transaction's sends and acknowledges what it has received, all or
 * nothing. After HOP_CLIENT_ROLLED_BACK the sends are dropped, and a new transaction has begun.
 * Any other failure leaves it open. After HOP_CLIENT_OUTCOME_UNKNOWN call this again to learn the
 * outcome; until then the session neither sends nor receives. */
HOP_PUBLIC HOP_MUST_USE hop_client_status hop_session_commit(hop_session *session);

/* For HOP_TRANSACTED and HOP_CLIENT_ACKNOWLEDGE: drops the transaction's sends, and gives every
 * unsettled message back as a failed delivery. Returns HOP_CLIENT_REFUSED if it finds that a commit
 * whose outcome was unknown has taken effect. */
HOP_PUBLIC HOP_MUST_USE hop_client_status hop_session_rollback(hop_session *session);

/* The text of the last failure that a call returned. It lasts until the next failure. */
HOP_PUBLIC const char *hop_session_error(const hop_session *session);

/* Rolls back what is unsettled, or with HOP_DUPS_OK_ACKNOWLEDGE acknowledges it, and frees the
 * session. Takes NULL. */
HOP_PUBLIC void hop_session_close(hop_session *session);

/* All that the following return lasts as long as `received`. */

/* The same at every delivery. */
HOP_PUBLIC const char *hop_received_id(const hop_received *received);

/* Where this delivery came from, such as "queue.orders". */
HOP_PUBLIC const char *hop_received_destination(const hop_received *received);

/* The operation, and the full name of the payload's type. Each is "" if nobody has told it. */
HOP_PUBLIC const char *hop_received_operation(const hop_received *received);
HOP_PUBLIC const char *hop_received_type(const hop_received *received);

/* The payload, packed. Never NULL. */
HOP_PUBLIC const void *hop_received_bytes(const hop_received *received, size_t *size);

/* The payload as a message of `type`. NULL if it is known to have another type, or does not decode,
 * and for a reply that tells of an error. */
HOP_PUBLIC void *hop_received_message(const hop_received *received,
                                      const ProtobufCMessageDescriptor *type);

/* The value of a header, whose name may be in any letter case, or NULL. */
HOP_PUBLIC const char *hop_received_header(const hop_received *received, const char *name);

/* The headers in turn, from 0. Returns false past the last. */
HOP_PUBLIC bool hop_received_header_at(const hop_received *received, size_t index,
                                       const char **name, const char **value);

/* 1, and one more for each failed delivery; and whether a program may have had it before. */
HOP_PUBLIC unsigned hop_received_attempt(const hop_received *received);
HOP_PUBLIC bool hop_received_redelivered(const hop_received *received);

/* When the message was stored, in milliseconds since 1970. */
HOP_PUBLIC int64_t hop_received_sent_at(const hop_received *received);

/* Each is NULL if the message has none. */
HOP_PUBLIC const char *hop_received_reply_to(const hop_received *received);
HOP_PUBLIC const char *hop_received_correlation_id(const hop_received *received);

#ifdef __cplusplus
}
#endif
