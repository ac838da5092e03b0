/* The messages of one destination. It does not decide when they are delivered: its listener does.
 *
 *   schedule ─▶ scheduled ─due─┐
 *                              ▼
 *   append ─────────────▶   untried ─take─▶ taken ─remove─▶
 *                                            │  ▲
 *                                   postpone ▼  │ take, once due
 *                                          retrying
 *
 * A message keeps its position from arrival to removal, so a retry only adds an entry to an index.
 * Taking one writes nothing but a mark of how far taking has gone. After a crash, the untried
 * messages below that mark may have begun. Memory holds counters and cursors, never messages.
 *
 * A queue that keeps order puts each untried message into a line first. See waits.h.
 *
 * Each transaction that touches a queue ends with hop_queue_save, and then with one of
 * hop_queue_committed and hop_queue_rolled_back. */
#pragma once

#include "runtime/destinations/message.h"
#include "runtime/destinations/timeline.h"
#include "runtime/destinations/waits.h"

typedef struct hop_queue hop_queue;
typedef Twohop__Store__Destination hop_queue_record;

/* Where a taken message lies. It outlasts the transaction in which it was taken. */
typedef struct {
    uint64_t position;
    uint64_t retry_tick;  /* 0 if it was untried. */
    uint64_t expiry_tick; /* 0 if it has none. */
} hop_slot;

/* Copies `record`, whose strings must last as long as the queue. */
HOP_NEVER_NULL hop_queue *hop_queue_new(const hop_queue_record *record, hop_arena *arena);

const hop_queue_record *hop_queue_record_of(const hop_queue *queue);

/* The record as of the last commit. */
const hop_queue_record *hop_queue_committed_record(const hop_queue *queue);

/* The record, for a change to what describes the destination, or to `completed`. */
hop_queue_record *hop_queue_amend(hop_queue *queue);

/* Adds the message at the end. If its `retry_tick` is set, it awaits that retry. What it
 * points to has to last as long as the transaction's arena is in use. */
void hop_queue_append(hop_queue *queue, hop_transaction *transaction, const hop_message *message);
void hop_queue_schedule(hop_queue *queue, hop_transaction *transaction, const hop_message *message,
                        uint64_t due_tick);

/* When each kind of taking is next worth trying: a tick, which may be too early, or HOP_NEVER. */
uint64_t hop_queue_next_untried(const hop_queue *queue);
uint64_t hop_queue_next_ready(const hop_queue *queue);
uint64_t hop_queue_next_retry(const hop_queue *queue);
uint64_t hop_queue_next_scheduled(const hop_queue *queue);
uint64_t hop_queue_next_expiry(const hop_queue *queue);

/* Each does a bounded step, and returns a message in the transaction's arena, or NULL. */
hop_message *hop_queue_take_untried(hop_queue *queue, hop_transaction *transaction, hop_slot *slot);
hop_message *hop_queue_take_ready(hop_queue *queue, hop_transaction *transaction, hop_slot *slot);
hop_message *hop_queue_take_retry(hop_queue *queue, hop_transaction *transaction, uint64_t tick,
                                  hop_slot *slot);
/* Removes the message, and gives its due tick. */
hop_message *hop_queue_pop_scheduled(hop_queue *queue, hop_transaction *transaction, uint64_t tick,
                                     uint64_t *due_tick);

/* Gives the position of a message whose expiry is not after `tick`, if there is one. It does so
 * once, and again each time that the message is postponed. The message may be taken already. */
HOP_MUST_USE bool hop_queue_pop_expiry(hop_queue *queue, hop_transaction *transaction,
                                       uint64_t tick, uint64_t *position);

/* Removes a message that is not taken, in any state. `due_tick` is 0 unless it was scheduled. It
 * does a bounded step, and may return NULL although hop_queue_has_untaken still holds. */
hop_message *hop_queue_evict(hop_queue *queue, hop_transaction *transaction, uint64_t *due_tick);
bool hop_queue_has_untaken(const hop_queue *queue);

/* Takes the message at `position` out of turn, if it is due and is not taken. Otherwise returns
 * NULL, and gives the tick at which to ask again, or HOP_NEVER.
 * The message is parked under a retry that never falls due, so the other ways of taking pass it by.
 */
hop_message *hop_queue_take_at(hop_queue *queue, hop_transaction *transaction, uint64_t position,
                               uint64_t tick, hop_slot *slot, uint64_t *due_tick);

/* At a start: makes the messages that an earlier run left parked due, as ones that may have begun.
 */
void hop_queue_unpark(hop_queue *queue, hop_transaction *transaction, uint64_t tick);

/* Where the first and the last message lie, scheduled ones aside. With none, no message does. */
uint64_t hop_queue_first_position(const hop_queue *queue, hop_transaction *transaction);
uint64_t hop_queue_last_position(const hop_queue *queue, hop_transaction *transaction);
/* Where a message lies that is about `fraction` of the way from the one to the other. */
uint64_t hop_queue_inner_position(const hop_queue *queue, hop_transaction *transaction,
                                  double fraction);

/* Looking changes nothing. The first moves `position` up to the next message, taken or not. The
 * second moves on likewise among the scheduled ones, which lie by due tick and then by number. Both
 * return NULL at the end. */
hop_message *hop_queue_peek(const hop_queue *queue, hop_transaction *transaction,
                            uint64_t *position);
hop_message *hop_queue_peek_scheduled(const hop_queue *queue, hop_transaction *transaction,
                                      uint64_t *due_tick, uint64_t *id_number);

/* For a message that the first has just given: whether it is out with a consumer. */
bool hop_queue_is_taken(const hop_queue *queue, uint64_t position, const hop_message *message);

/* Each removes a message that has just been given, and is not taken. */
void hop_queue_withdraw(hop_queue *queue, hop_transaction *transaction, uint64_t position,
                        hop_message *message);
void hop_queue_unschedule(hop_queue *queue, hop_transaction *transaction, uint64_t due_tick,
                          uint64_t id_number);

/* Reads a taken message again. NULL means that the transaction has failed. */
hop_message *hop_queue_read(const hop_queue *queue, hop_transaction *transaction, hop_slot slot);

/* Stores a change to a taken message, which stays taken. */
void hop_queue_rewrite(const hop_queue *queue, hop_transaction *transaction, hop_slot slot,
                       const hop_message *message);

/* Whether an untried message had been taken when an earlier run ended without an orderly stop. */
bool hop_queue_may_have_begun(const hop_queue *queue, hop_slot slot);

/* Each taken message gets one of these two, unless the engine stops first. `retry_tick` must be
 * later than any tick that hop_queue_take_retry has been given. */
void hop_queue_remove(hop_queue *queue, hop_transaction *transaction, hop_slot slot);
void hop_queue_postpone(hop_queue *queue, hop_transaction *transaction, hop_slot slot,
                        hop_message *message, uint64_t retry_tick);

/* Lets a taken message stay taken, whatever becomes of the engine. Returns where it lies then. */
hop_slot hop_queue_lock(hop_queue *queue, hop_transaction *transaction, hop_slot slot,
                        hop_message *message, uint64_t owner);

/* The first message from the position of `slot` on that `owner` has locked, or NULL. */
hop_message *hop_queue_next_locked(const hop_queue *queue, hop_transaction *transaction,
                                   uint64_t owner, hop_slot *slot);

/* The message at `position`, or NULL. */
hop_message *hop_queue_at(const hop_queue *queue, hop_transaction *transaction, uint64_t position);

/* Moves `position` up to the next message that waits under `tick`. Returns false if none does. */
HOP_MUST_USE bool hop_queue_find_waiting(const hop_queue *queue, hop_transaction *transaction,
                                         uint64_t tick, uint64_t *position);

/* If `message` stands in for a damaged one, tells it what the index knows of `slot`. */
void hop_queue_place_stand_in(const hop_queue *queue, hop_transaction *transaction, hop_slot slot,
                              hop_message *message);

/* Lets a message, taken or not, wait under another tick. For HOP_READY_TICK it goes behind all that
 * are ready. */
void hop_queue_refile(hop_queue *queue, hop_transaction *transaction, uint64_t position,
                      hop_message *message, uint64_t tick);

/* Declares that no message that is still taken has begun. Nothing may be taken after this. */
void hop_queue_lower_mark(hop_queue *queue);

/* How many of its messages were not found, once all the others have been taken. That is damage. */
uint64_t hop_queue_missing_count(const hop_queue *queue);

/* The message that arrived first, scheduled ones aside, or NULL. */
const hop_message *hop_queue_oldest(const hop_queue *queue, hop_transaction *transaction);

void hop_queue_save(hop_queue *queue, hop_transaction *transaction);
void hop_queue_committed(hop_queue *queue);
void hop_queue_rolled_back(hop_queue *queue);
