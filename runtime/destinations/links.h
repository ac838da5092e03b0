/* What the store remembers at the two ends of a link. proto/twohop/wire.proto explains numbers,
 * verdicts and the floor. */
#pragma once

#include "runtime/destinations/queue.h"

/* ---- The sender. It has an entry for each number that awaits its verdict. */

/* The id of the link that `queue` feeds, or 0 if it has none yet. */
uint64_t hop_link_id(const hop_queue *queue, hop_transaction *transaction);
void hop_link_set_id(const hop_queue *queue, hop_transaction *transaction, uint64_t link);

/* Lets a renamed import go on with its link, unless `heir` has one of its own. */
void hop_link_inherit(hop_queue *heir, const hop_queue *former, hop_transaction *transaction);

/* Whether the message has a number that awaits its verdict, so that it may have arrived already. */
bool hop_link_awaits(hop_transaction *transaction, uint64_t link, const hop_message *message);

/* Gives a taken message the next number, unless it has one that awaits its verdict. */
void hop_link_number(hop_queue *queue, hop_transaction *transaction, uint64_t link, hop_slot slot,
                     hop_message *message);

/* The lowest number that awaits its verdict. There has to be one. */
uint64_t hop_link_floor(hop_transaction *transaction, uint64_t link);

void hop_link_settle(hop_transaction *transaction, uint64_t link, uint64_t number,
                     uint64_t id_number);

/* For an empty queue: drops the entries of messages that have left it some other way. */
void hop_link_clear(hop_transaction *transaction, uint64_t link);

/* ---- The receiver */

typedef Twohop__Store__Linked hop_linked;
typedef Twohop__Wire__Verdict hop_verdict;

/* What it knows of `link`, less what lies below `floor`. */
HOP_NEVER_NULL hop_linked *hop_linked_load(hop_transaction *transaction, uint64_t link,
                                           uint64_t floor);
/* The record is for ever, so only the last few verdicts keep their errors. */
void hop_linked_save(hop_transaction *transaction, uint64_t link, const hop_linked *linked);

void hop_linked_add(hop_linked *linked, uint64_t number, Twohop__Wire__Verdict__Kind kind,
                    const char *error, hop_arena *arena);

/* Returns NULL if `number` has none. */
const hop_verdict *hop_verdict_of(hop_verdict *const *verdicts, size_t count, uint64_t number);
