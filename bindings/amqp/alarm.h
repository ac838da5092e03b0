/* Calls a function at a deadline, on a thread that starts when the first is set. rabbitmq-c writes
 * with no time-out, so only another thread can end a write that the broker does not read. */
#pragma once

#include "runtime/base/error.h"

#include <pthread.h>
#include <stdint.h>

typedef struct {
    void (*ring)(void *argument);
    void *argument;
    pthread_t thread;
    bool has_started;

    pthread_mutex_t lock; /* Guards the rest, and is held while it rings. */
    pthread_cond_t change;
    uint64_t due_ms;
    uint64_t waking_ms; /* When the thread looks at the time next. */
    bool is_closing;
} hop_alarm;

void hop_alarm_init(hop_alarm *alarm, void (*ring)(void *argument), void *argument);
void hop_alarm_destroy(hop_alarm *alarm);

/* Replaces the deadline with a steady time, or HOP_NEVER. Returns false if it gets no thread. */
HOP_MUST_USE bool hop_alarm_set(hop_alarm *alarm, uint64_t due_ms);
