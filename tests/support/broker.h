/* A real RabbitMQ, and a client of it that shares no code with the binding. */
#pragma once

#include "tests/support/command.h"

#include <amqp.h>

#define BROKER_PASSWORD "open-sesame"

typedef struct {
    const char *folder; /* See the script `broker`. */
    int port;
    int tls_port;
    const char *url;
    const char *const *command;
    process *process; /* NULL if it is shared. */
    amqp_connection_state_t client;
} broker_server;

/* One of the test's own, which ends with it. Both return once it takes connections. */
HOP_NEVER_NULL broker_server *broker_start(void);
/* The one that $TWOHOP_TEST_BROKER tells of, as "PORT TLS_PORT FOLDER"; or else one of its own. */
HOP_NEVER_NULL broker_server *broker_shared(void);

/* These three are for one of its own. `arguments` are those of rabbitmqctl. */
void broker_kill(broker_server *broker);
void broker_start_again(broker_server *broker);
const char *broker_control(const broker_server *broker, const char *arguments);

/* `port` may be that of a relay. */
HOP_NEVER_NULL const char *broker_url(int port);

/* A name that no other test has. */
HOP_NEVER_NULL const char *broker_name(const char *stem);

/* Declares a durable queue of that kind, "quorum" or "classic", and returns its name. Unless
 * `max_length` is 0, it refuses what would make it longer. */
const char *broker_declare(broker_server *broker, const char *name, const char *kind,
                           int max_length);
/* A quorum queue with a name of its own. */
HOP_NEVER_NULL const char *broker_queue(broker_server *broker, const char *stem);

/* Each text may be NULL. */
typedef struct {
    const char *body;
    size_t size; /* If 0, the body is text. */
    const char *content_type;
    const char *id;
    const char *type;
    const char *reply_to;
    const char *correlation_id;
    const char *expiration;
    const char *const *headers; /* Names and values in turn. */
    bool is_redelivered;        /* Only of one that has been fetched. */
    bool is_persistent;
} broker_message;

/* Returns once it is confirmed. */
void broker_publish(broker_server *broker, const char *queue, broker_message message);
void broker_publish_all(broker_server *broker, const char *queue, const broker_message *messages,
                        size_t count);

/* The messages that no consumer has. */
size_t broker_depth(broker_server *broker, const char *queue);

/* Waits for a message, and removes it. Its texts are not NULL. */
broker_message broker_take(broker_server *broker, const char *queue);
/* Fetches so many and gives them back. Returns how often the last had been delivered before. */
int64_t broker_look(broker_server *broker, const char *queue, size_t count);
/* Its value, or "". */
const char *broker_header(broker_message message, const char *name);

/* A probe.Job in JSON, whose label is its id too. */
broker_message job_message(const char *label, const char *script);
/* Publishes so many, with their numbers from 0 as labels. */
void broker_publish_jobs(broker_server *broker, const char *queue, size_t count,
                         const char *script);
