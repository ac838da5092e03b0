#include "bindings/amqp/alarm.h"

#include "runtime/base/clock.h"

#include <signal.h>

void hop_alarm_init(hop_alarm *alarm, void (*ring)(void *argument), void *argument) {
    *alarm = (hop_alarm){.ring = ring, .argument = argument, .due_ms = HOP_NEVER};
    pthread_mutex_init(&alarm->lock, NULL);
    pthread_cond_init(&alarm->change, NULL);
}

static void await_change(hop_alarm *self) {
    self->waking_ms = self->due_ms;
    if (self->due_ms == HOP_NEVER) {
        pthread_cond_wait(&self->change, &self->lock);
        return;
    }
    struct timespec due = {.tv_sec = (time_t)(self->due_ms / 1000),
                           .tv_nsec = (long)(self->due_ms % 1000 * HOP_NS_PER_MS)};
    pthread_cond_clockwait(&self->change, &self->lock, CLOCK_MONOTONIC, &due);
}

static void *watch(void *argument) {
    hop_alarm *self = argument;
    pthread_mutex_lock(&self->lock);
    while (!self->is_closing) {
        if (self->due_ms <= hop_system_steady_ms()) {
            self->due_ms = HOP_NEVER;
            self->ring(self->argument);
        }
        await_change(self);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* A worker's signals are meant for the thread that runs its handlers. */
static bool start(hop_alarm *self) {
    sigset_t all;
    sigset_t former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    self->has_started = pthread_create(&self->thread, NULL, watch, self) == 0;
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    return self->has_started;
}

bool hop_alarm_set(hop_alarm *alarm, uint64_t due_ms) {
    pthread_mutex_lock(&alarm->lock);
    alarm->due_ms = due_ms;
    if (due_ms < alarm->waking_ms)
        pthread_cond_signal(&alarm->change);
    pthread_mutex_unlock(&alarm->lock);
    return alarm->has_started || due_ms == HOP_NEVER || start(alarm);
}

void hop_alarm_destroy(hop_alarm *alarm) {
    pthread_mutex_lock(&alarm->lock);
    alarm->is_closing = true;
    pthread_cond_signal(&alarm->change);
    pthread_mutex_unlock(&alarm->lock);
    if (alarm->has_started)
        pthread_join(alarm->thread, NULL);
    pthread_cond_destroy(&alarm->change);
    pthread_mutex_destroy(&alarm->lock);
}
