/* The timers of an instance. A timer is a scheduled message; this is only an index of them, so that
 * they can be withdrawn. A message whose entry is gone has been withdrawn, wherever it lies. */
#pragma once

#include "runtime/destinations/queue.h"

typedef Twohop__Store__Timer hop_timer;

/* The number of the timer with this name. One with none has the number of its message. */
uint64_t hop_timer_number(const char *name);

/* Each takes a message whose `instance` and `timer` are set. */
void hop_timer_add(hop_transaction *transaction, const hop_message *message, const char *name,
                   uint64_t due_tick);
bool hop_timer_stands(hop_transaction *transaction, const hop_message *message);
void hop_timer_note_position(hop_transaction *transaction, const hop_message *message,
                             uint64_t position);

/* Removes the entry alone. */
void hop_timer_forget(hop_transaction *transaction, uint64_t instance, uint64_t number);

/* Moves `number` up to the instance's next timer, and returns that, or NULL. */
const hop_timer *hop_timer_next(hop_transaction *transaction, uint64_t instance, uint64_t *number);

/* Removes the timer, if there is one. Returns its message, which has left `queue`; or NULL if that
 * is between its due time and its line, where it will be dropped. It must not be at a front. */
hop_message *hop_timer_withdraw(hop_queue *queue, hop_transaction *transaction, uint64_t instance,
                                uint64_t number);
