/* The threads that the library runs inside a program. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* The thread gets no signal, since the program's signals are for its own threads. */
static inline bool hop_start_background(pthread_t *thread, void *(*run)(void *), void *argument) {
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    bool is_started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return is_started;
}
