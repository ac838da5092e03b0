/* Where the instances of one destination stop before their handler. An empty operation or key
 * stands for any. */
#pragma once

#include "runtime/destinations/queue.h"

#define HOP_MAX_BREAKPOINTS 64

typedef Twohop__Store__Breakpoints hop_breakpoints;
typedef Twohop__Store__Breakpoints__Breakpoint hop_breakpoint;

/* Returns them in the transaction's arena. */
HOP_NEVER_NULL hop_breakpoints *hop_breakpoints_of(const hop_queue *queue,
                                                   hop_transaction *transaction);

/* Sets HOP_CONFLICT past the limit. Setting one that is there changes nothing. */
HOP_MUST_USE bool hop_breakpoint_set(hop_queue *queue, hop_transaction *transaction,
                                     const char *operation, const char *key, hop_error *error);

/* Removes all that have this operation and this key, and returns how many. */
size_t hop_breakpoints_clear(hop_queue *queue, hop_transaction *transaction, const char *operation,
                             const char *key);

bool hop_breakpoints_stop(const hop_queue *queue, hop_transaction *transaction,
                          const hop_message *message);
