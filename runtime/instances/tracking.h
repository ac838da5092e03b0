/* Instances that have ended, each with its last state and the messages that it left unconsumed. A
 * zombie stays until it is terminated; the others expire. Zombies lie apart, so that no search for
 * them steps over the rest. */
#pragma once

#include "runtime/instances/line.h"

/* Where one lies among those of its destination. A zeroed place is before the first. */
typedef struct {
    uint64_t line; /* The high half of its line's id. */
    uint64_t number;
} hop_tracking_place;

/* Takes an instance that has just left `line`, and whose standing says how. */
void hop_tracking_add(const hop_line *line, hop_instance *instance, hop_moment now);

void hop_tracking_terminate_zombie(const hop_line *line, hop_instance *zombie, hop_moment now);

/* Moves `place` up to the next zombie, or else the next of the others. Returns that, or NULL. */
hop_instance *hop_tracking_next(const hop_queue *queue, hop_transaction *transaction,
                                bool is_zombie, hop_tracking_place *place);

/* The one of the key of `line` with this number, or NULL. */
hop_instance *hop_tracking_get(const hop_line *line, uint64_t number);

/* The newest zombie of that key, or else the newest of the others; or NULL. */
hop_instance *hop_tracking_newest(const hop_line *line, bool is_zombie);

/* Keeps a copy of a message that an instance has left, with its payload. Copies are in the order of
 * their `place`. */
void hop_leftover_keep(hop_transaction *transaction, uint64_t instance, uint64_t place,
                       const hop_message *message);

/* Moves `place` up to the next of them, and returns that, or NULL. */
hop_message *hop_leftover_next(hop_transaction *transaction, uint64_t instance, uint64_t *place);

/* When the oldest that can expire ended, or HOP_NEVER; and one bounded step of its removal. */
uint64_t hop_tracking_oldest_tick(hop_transaction *transaction);
void hop_tracking_expire_oldest(hop_transaction *transaction);
