/* The destination `system.failed`. An event has its message's id, so a message that fails again
 * after a resubmission is the same event.
 *
 *   add ─▶ open ─resubmit─▶ resubmitted ─close─▶ resolved ─┐
 *           │ ▲                  │                         ├─expire─▶
 *           │ └────── add ───────┘                         │
 *           └────────────close─────────────────▶ discarded ┘
 *
 * The closed ones lie apart, so that no search of the open ones steps over them. */
#pragma once

#include "runtime/destinations/directory.h"

typedef Twohop__Store__FailedEvent hop_event;
typedef Twohop__Remedy__State hop_event_state;
#define HOP_STATE(name) TWOHOP__REMEDY__STATE__##name

/* Such as "open". */
const char *hop_event_state_name(hop_event_state state);

/* The caller has removed the event's message from its queue. `cause` is as for a group. Returns
 * whether the event is new. */
bool hop_events_add(hop_transaction *transaction, hop_event *event, const char *cause);

/* Stores an event that is not closed, under a new revision. */
void hop_event_save(hop_transaction *transaction, hop_event *event);

/* Lets the event be found by its trace, and an open one by its group. It still has to be saved. */
void hop_event_index(hop_transaction *transaction, hop_event *event, const char *cause);

uint64_t hop_events_open_count(hop_transaction *transaction);

/* Of the closed events, or else of the others, the one whose message has the lowest number from
 * `from` on; or NULL. */
hop_event *hop_events_next(hop_transaction *transaction, bool is_closed, uint64_t from);

/* The event of the message with this number, in any state; or NULL. */
hop_event *hop_events_get(hop_transaction *transaction, uint64_t id_number);

/* The lowest number from `from` on of a message of this trace that has an event, or 0. */
uint64_t hop_events_next_in_trace(hop_transaction *transaction, hop_trace_id trace, uint64_t from);

/* Both take an id as an operator typed it. Without such an event they set HOP_INVALID. The second
 * sets HOP_CONFLICT for one that is not open. */
HOP_MUST_USE hop_event *hop_events_find(hop_transaction *transaction, const char *id,
                                        hop_error *error);
HOP_MUST_USE hop_event *hop_events_find_open(hop_transaction *transaction, const char *id,
                                             hop_error *error);

/* Takes an open event whose destination is `queue`. `due_tick` is 0 for no delay. */
void hop_event_resubmit(hop_transaction *transaction, hop_event *event, hop_queue *queue,
                        hop_moment now, uint64_t due_tick);

/* Takes an open event; or a resubmitted one, whose message has left its queue. The closed event
 * takes a payload that was apart into itself. Unless `is_kept`, it expires at once. */
void hop_event_close(hop_transaction *transaction, hop_event *event, hop_event_state state,
                     hop_moment now, bool is_kept);

/* When the oldest of the closed events was closed, or HOP_NEVER; and its end. */
uint64_t hop_events_oldest_closing(hop_transaction *transaction);
void hop_events_expire_oldest(hop_transaction *transaction);

/* The payload from before the first replacement is kept. An idempotency key goes, since to an
 * import the message is now another. The event still has to be saved. */
void hop_event_replace_payload(hop_transaction *transaction, hop_event *event, hop_bytes payload);

/* Returns false if the payload has never been replaced. */
HOP_MUST_USE bool hop_event_original_payload(hop_transaction *transaction, const hop_event *event,
                                             hop_bytes *payload);
