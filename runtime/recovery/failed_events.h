/* The destination `system.failed`. An event has its message's id, so a message that fails again
 * after a resubmission is the same event.
 *
 *   add ─▶ open ─resubmit─▶ resubmitted ─resolve─▶
 *           │ ▲                  │
 *   discard ▼ └────── add ───────┘
 */
#pragma once

#include "runtime/destinations/directory.h"

typedef Twohop__Store__FailedEvent hop_event;

/* The caller has removed the event's message from its queue. */
void hop_events_add(hop_transaction *transaction, const hop_event *event);

/* For the message with this number, once it has succeeded after a resubmission. */
void hop_events_resolve(hop_transaction *transaction, uint64_t id_number);

uint64_t hop_events_open_count(hop_transaction *transaction);

/* The event, open or not, whose message has the lowest number from `from` on, or NULL. */
hop_event *hop_events_next(hop_transaction *transaction, uint64_t from);

/* Both take an id as an operator typed it. Without such an event they set HOP_INVALID. The second
 * sets HOP_CONFLICT for one that is not open. */
HOP_MUST_USE hop_event *hop_events_find(hop_transaction *transaction, const char *id,
                                        hop_error *error);
HOP_MUST_USE hop_event *hop_events_find_open(hop_transaction *transaction, const char *id,
                                             hop_error *error);

/* All that follows takes an open event. */

/* Sets HOP_CONFLICT if the event's destination has been removed. */
HOP_MUST_USE bool hop_event_can_return(const hop_event *event, const hop_directory *directory,
                                       hop_error *error);

/* The event has to be one that can return. */
void hop_event_resubmit(hop_transaction *transaction, hop_event *event,
                        const hop_directory *directory, int64_t wall_ms);
void hop_event_discard(hop_transaction *transaction, const hop_event *event);

/* The payload from before the first replacement is kept. An idempotency key goes, since to an
 * import the message is now another. */
void hop_event_replace_payload(hop_transaction *transaction, hop_event *event, hop_bytes payload);

/* Returns false if the payload has never been replaced. The event need not be open. */
HOP_MUST_USE bool hop_event_original_payload(hop_transaction *transaction, const hop_event *event,
                                             hop_bytes *payload);
