/* The end of a message that cannot be delivered: it is discarded, moves to an exception destination
 * or becomes a failed event, and may be reported too. docs/messaging.md has the table. */
#pragma once

#include "runtime/engine/turn.h"
#include "runtime/recovery/failed_events.h"

/* In a destination's record, in place of the number of its exception destination. */
#define HOP_FAILED_EVENTS_NUMBER UINT32_MAX

/* Why a message is undeliverable. */
typedef struct {
    const char *component;
    Twohop__Reason reason;
    const char *error;
    const char *cause; /* As for a group. */
} hop_downfall;

/* The failed event that it would be. It is not stored. */
hop_event hop_event_of(const hop_turn *turn, const hop_queue *origin, hop_message *message,
                       hop_downfall why);

/* Whether the message has to stay, as its exception destination is full. It is then to be
 * postponed, and its listener is blocked until there is room. */
HOP_MUST_USE bool hop_undeliverable_must_wait(hop_turn *turn, hop_listener *listener,
                                              const hop_message *message);

/* The exception destination that blocks the listener so, or NULL. */
const hop_listener *hop_undeliverable_blocker(const hop_engine *engine,
                                              const hop_listener *listener);

/* The rest take a message that has been removed from its queue. */

void hop_undeliverable(hop_turn *turn, const hop_listener *listener, hop_message *message,
                       hop_downfall why);

/* The same, with the failed events for its exception destination. */
void hop_undeliverable_as_event(hop_turn *turn, const hop_listener *listener, hop_message *message,
                                hop_downfall why);

/* The same, from a queue that is retired. */
void hop_undeliverable_as_removed(hop_turn *turn, hop_queue *queue, hop_message *message);

/* Removes all else that the store has of a message, and closes its failed event, if it has one. */
void hop_message_forget(hop_turn *turn, const hop_message *message, hop_event_state state);

/* The same, for one that is thrown away. That is counted, and whoever awaits its answer gets
 * `error`. */
void hop_message_discard(hop_turn *turn, hop_queue *queue, const hop_message *message,
                         const char *error);
