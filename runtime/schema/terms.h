/* How a message is to be treated on its way. It has one form in workers, in the store and on the
 * wire. Most messages have none, and then the pointer is NULL. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/error.h"
#include "twohop/wire.pb-c.h"

#define HOP_QUEUE_PREFIX "queue."
#define HOP_TOPIC_PREFIX "topic."
#define HOP_SUBSCRIPTION_PREFIX "subscription."
#define HOP_TEMPORARY_QUEUE_PREFIX "queue.~"
#define HOP_SYSTEM_EXCEPTION "system.exception"
#define HOP_SYSTEM_FAILED_NAME "system.failed"

/* The type of bytes that were for a service with sensitive fields, but for none of its operations.
 * No schema has it, so they stay withheld wherever they go. */
#define HOP_WITHHELD_TYPE "twohop.Withheld"

typedef Twohop__Wire__Terms hop_terms;

/* Returns `terms`, or for NULL the defaults. */
HOP_NEVER_NULL const hop_terms *hop_terms_or_defaults(const hop_terms *terms);

/* Returns a copy in `arena` that shares the texts, and may be changed. `terms` may be NULL. */
HOP_NEVER_NULL hop_terms *hop_terms_copy(const hop_terms *terms, hop_arena *arena);

/* Returns `terms`, or NULL if they say nothing. */
hop_terms *hop_terms_if_any(hop_terms *terms);

/* Sets HOP_INVALID for terms, which may be NULL, that no message with this delay could have. */
HOP_MUST_USE bool hop_terms_check(const hop_terms *terms, uint64_t delay_ms, hop_error *error);
