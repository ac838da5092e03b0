/* A stored message, apart from where it lies. A large payload is a record of its own, so that a
 * retry or a move does not write it again. */
#pragma once

#include "runtime/base/trace.h"
#include "runtime/schema/schema.h"
#include "runtime/schema/terms.h"
#include "runtime/store/key.h"
#include "runtime/store/store.h"
#include "twohop/store.pb-c.h"

typedef Twohop__Store__Message hop_message;

static inline hop_id hop_message_id_of(const hop_message *message) {
    return (hop_id){.run = message->id_run, .number = message->id_number};
}

static inline hop_trace_id hop_message_trace(const hop_message *message) {
    return hop_trace_of(hop_message_id_of(message), hop_bytes_of_field(message->headers)).id;
}

/* Whether somebody is to be told how it ends: a caller that waits, a callback, a reply
 * destination, or a failed event that it is the notice of. */
static inline bool hop_message_wants_answer(const hop_message *message) {
    return message->is_request || *message->reply_type != '\0' || message->notice != NULL ||
           (message->callback != NULL && message->callback->answer == NULL);
}

static inline bool hop_message_brings_answer(const hop_message *message) {
    return message->callback != NULL && message->callback->answer != NULL;
}

/* Whether it is part of a conversation within the module, and so can lie only on a destination of
 * a component or an import, or among the failed events. */
static inline bool hop_message_is_tied(const hop_message *message) {
    return message->is_request || message->notice != NULL || message->callback != NULL;
}

static inline bool hop_message_is_in_line(const hop_message *message) {
    return message->lined_tick != 0;
}

/* Whether its failed event can be resubmitted as it is. */
static inline bool hop_message_is_resumable(const hop_message *message) {
    return !message->is_abandoned && !message->is_aborted;
}

static inline const hop_terms *hop_message_terms(const hop_message *message) {
    return hop_terms_or_defaults(message->terms);
}

static inline bool hop_message_has_expired(const hop_message *message, uint64_t tick) {
    return message->expiry_tick != 0 && message->expiry_tick <= tick;
}

/* Lives as long as the transaction's arena. */
hop_bytes hop_message_payload(hop_transaction *transaction, const hop_message *message);

/* Says what is lost if the message, or its `payload`, is only a stand-in. Otherwise NULL. */
const char *hop_message_damage(const hop_message *message, hop_bytes payload, hop_arena *arena);
HOP_NEVER_NULL char *hop_describe_stand_in(const char *record, hop_arena *arena);

/* The message may refer to `payload`. It still has to be written to wherever it lies. */
void hop_message_set_payload(hop_transaction *transaction, hop_message *message, hop_bytes payload);

/* For a message whose payload is apart, once it has left the store for good. */
void hop_message_remove_payload(hop_transaction *transaction, uint64_t id_number);

/* Counts a failed delivery, and numbers `attempt`. Of a long history the two ends are kept. */
void hop_message_add_attempt(hop_message *message, Twohop__Attempt *attempt, hop_arena *arena);

/* Readies a message for a destination that counts for itself. */
void hop_message_arrive(hop_message *message, int64_t wall_ms);

/* The same for one that has ended where it was, so that its attempts count from 1 again. */
void hop_message_begin_again(hop_message *message, int64_t wall_ms);

/* Makes it forget the key and the instance that it had, as it goes to another destination. */
void hop_message_unbind(hop_message *message);

/* Readies the terms of a message, whose operation is set, for a destination with `service`. Where
 * that tells the type, the message no longer does; and it is answered if it has a `reply_to`. A
 * `service` of NULL or with no name takes any type. */
void hop_message_fit(hop_message *message, const hop_service_type *service, hop_arena *arena);

/* Lets a message that leaves a destination with `service`, which may be NULL, tell its own type. */
void hop_message_keep_type(hop_message *message, const hop_service_type *service, hop_arena *arena);

/* The full name of its payload's type on a destination with `service`, or "". */
const char *hop_message_type(const hop_message *message, const hop_service_type *service);

/* The reason as users see it, such as "crash". */
const char *hop_reason_name(Twohop__Reason reason);

void hop_message_put(hop_transaction *transaction, hop_store_key key, const hop_message *message);
