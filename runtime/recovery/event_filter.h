/* Filters over failed events and over messages: which names they may use, and their values. */
#pragma once

#include "runtime/recovery/event_names.h"

/* The filter is in the transaction's arena. A payload's field has to exist in some type that the
 * store describes. Returns NULL with HOP_INVALID. `is_sensitive` tells whether it reads a sensitive
 * field. */
HOP_MUST_USE const hop_filter *hop_event_filter_parse(const char *text,
                                                      const hop_event_types *types,
                                                      bool *is_sensitive, hop_error *error);

/* An event's age counts up to `wall_ms`. Its payload is decoded only if the filter comes to it. */
bool hop_event_matches(const hop_event *event, const hop_filter *filter,
                       const hop_event_types *types, int64_t wall_ms);

/* A message on its destination, with what is known of it there. */
typedef struct {
    hop_event event; /* It has only the message and its destination, which tell the type. */
    hop_message_state state;
    uint64_t attempts; /* Since its count last started. */

    /* Each may be NULL. The last two are of its origin, or else of its last attempt. */
    const char *type;
    const char *reason;
    const char *error;
} hop_message_facts;

hop_message_facts hop_message_facts_of(const hop_event_types *types, const hop_queue *queue,
                                       hop_message *message, hop_message_state state);

/* The same two as for events. */
HOP_MUST_USE const hop_filter *hop_message_filter_parse(const char *text,
                                                        const hop_event_types *types,
                                                        bool *is_sensitive, hop_error *error);
bool hop_message_matches(const hop_message_facts *facts, const hop_filter *filter,
                         const hop_event_types *types, int64_t wall_ms);
