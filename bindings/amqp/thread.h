/* One of the threads of an export. rabbitmq-c blocks, so none of it runs on the engine's loop. Each
 * thread has a connection of its own, and a mailbox that its owner keeps under the lock. */
#pragma once

#include "bindings/amqp/connection.h"
#include "runtime/assembly/assembly.h"

/* What the threads of one export share. */
typedef struct {
    const hop_assembly *assembly;
    const hop_destination_model *export;
    const hop_amqp_model *amqp;
    const char *connection_name;
    int news_signal; /* Wakes the engine's loop. */
} hop_amqp_site;

typedef struct {
    const hop_amqp_site *site;
    hop_amqp_connection *connection;
    pthread_t id;
    bool has_started;
    int wake_signal;
    pthread_mutex_t lock;
    bool is_closing; /* Under the lock. */
} hop_amqp_thread;

/* It sets `connection` up, and runs `work` with the thread, which its owner has first in a struct.
 * hop_amqp_thread_stop has to follow, even after a failure. */
HOP_MUST_USE bool hop_amqp_thread_start(hop_amqp_thread *thread, const hop_amqp_site *site,
                                        hop_amqp_connection *connection, void *(*work)(void *),
                                        hop_error *error);

/* Gives it a moment to finish, and then cuts its connection. It takes one that is still zeroed. */
void hop_amqp_thread_stop(hop_amqp_thread *thread);

void hop_amqp_thread_wake(const hop_amqp_thread *thread);

/* ---- On the thread */

/* Sleeps until it is woken, the time is up, or `socket` has input, unless that is -1. */
void hop_amqp_thread_sleep(const hop_amqp_thread *thread, int socket, uint64_t timeout_ms);

/* Sleeps before the next try after so many failures. Returns false if it is closing. */
bool hop_amqp_thread_back_off(hop_amqp_thread *thread, uint64_t failure_count);

void hop_amqp_thread_tell_engine(const hop_amqp_thread *thread);
