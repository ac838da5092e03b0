/* What the names in a filter over failed events, or over messages, mean. */
#pragma once

#include "runtime/filter/filter.h"
#include "runtime/recovery/event_type.h"

typedef enum {
    HOP_EVENT_ID,
    HOP_EVENT_TIME,
    HOP_EVENT_AGE,
    HOP_EVENT_DESTINATION,
    HOP_EVENT_COMPONENT,
    HOP_EVENT_OPERATION,
    HOP_EVENT_REASON,
    HOP_EVENT_ERROR,
    HOP_EVENT_ATTEMPTS,
    HOP_EVENT_RESUMABLE,
    HOP_EVENT_BUILD,
    HOP_EVENT_GROUP,
    HOP_EVENT_TRACE,
    HOP_EVENT_KEY,
    HOP_EVENT_STATE, /* These three are only of a message. */
    HOP_EVENT_TYPE,
    HOP_EVENT_ORIGIN,
    HOP_EVENT_HEADER,
    HOP_EVENT_FIELD,
} hop_event_part;

/* The key of each meaning. */
typedef struct {
    hop_event_part from;
    const char *name; /* Of a header; or a field's path. */
} hop_event_key;

typedef enum {
    HOP_MESSAGE_READY,
    HOP_MESSAGE_IN_PROCESS, /* It is out with a consumer. */
    HOP_MESSAGE_CONSUMED,   /* Its handler runs. */
    HOP_MESSAGE_AWAITING_ORDER,
    HOP_MESSAGE_SCHEDULED, /* It awaits the end of its delay, or a service window. */
    HOP_MESSAGE_AWAITING_RETRY,
    HOP_MESSAGE_SUSPENDED,     /* These two follow its instance. */
    HOP_MESSAGE_NOT_RESUMABLE, /* That may have ended, and left it. */
} hop_message_state;

/* Such as "ready". */
const char *hop_message_state_name(hop_message_state state);

/* Start one with the first two set. */
typedef struct {
    const hop_event_types *types;
    bool is_of_messages;
    bool has_sensitive; /* A name has been looked up that leads to a sensitive field. */
} hop_event_names;

hop_vocabulary hop_event_vocabulary(hop_event_names *names);
