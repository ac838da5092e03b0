/* The room that is left in the store, on its disk and under its quota.
 *
 * A store with none for producers is tight. Its backlog has to drain within the reserve, even if
 * every delivery fails. So a failure then replaces the last entry of its message's history, and a
 * listener lets only a few more messages fail before those have succeeded or become failed events,
 * which an operator can discard. */
#pragma once

#include "runtime/engine/turn.h"

/* Once in each turn, before the listeners take messages. It logs when the store gets tight. */
void hop_room_review(hop_turn *turn);

/* What is left for producers. It works for a stopped module too, whose quota is not known. */
uint64_t hop_room_left(const hop_turn *turn);

/* Whether the room is so little that a large message might have to wait. What is only kept for
 * looking back then has to give way. */
bool hop_room_is_short(const hop_turn *turn);

/* Why producers have to wait, as of the last review; or NULL. */
const char *hop_room_obstacle(const hop_engine *engine, hop_arena *arena);

/* Whether `listener` may take one more untried message, after `taken_count` in this turn. */
bool hop_room_allows_untried(const hop_engine *engine, const hop_listener *listener,
                             uint64_t taken_count);

/* Makes way in a tight store for `attempt`, which is about to join the message's history. */
void hop_room_fit_attempt(const hop_turn *turn, hop_message *message, Twohop__Attempt *attempt);

/* The room for what producers send. */
typedef struct {
    uint64_t bytes;
    const char *cause; /* What to tell them when it runs out. */
} hop_intake_room;

hop_intake_room hop_room_for_intake(hop_turn *turn);

/* The same, with half of the quota's reserve, for what a backlog needs in order to drain. Two
 * modules that had filled their stores with messages for each other could otherwise never empty
 * them. */
hop_intake_room hop_room_with_reserve(hop_turn *turn);

/* Takes a payload's share of `room`. Returns NULL, or else why its producer has to wait. */
const char *hop_room_take(hop_intake_room *room, size_t payload_size);

/* Fails for a payload that would not fit into the store even if that were empty. */
HOP_MUST_USE bool hop_room_check_size(const hop_assembly *assembly, size_t payload_size,
                                      hop_error *error);
