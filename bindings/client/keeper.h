/* The thread that advances a leaseholder while the program is busy elsewhere. */
#pragma once

#include "bindings/client/leaseholder.h"

#include <pthread.h>

/* A zeroed one has not been started. */
typedef struct {
    hop_leaseholder *holder;
    pthread_mutex_t *lock;
    pthread_t thread;
    bool is_running;
    int stop_event;
} hop_keeper;

/* The thread touches `holder` only with `lock`. */
HOP_MUST_USE bool hop_keeper_start(hop_keeper *keeper, hop_leaseholder *holder,
                                   pthread_mutex_t *lock, hop_error *error);

/* Waits for the thread to end, so call it without the lock. */
void hop_keeper_stop(hop_keeper *keeper);
