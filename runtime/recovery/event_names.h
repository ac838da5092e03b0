/* What the names in a filter over failed events mean. */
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
    HOP_EVENT_HEADER,
    HOP_EVENT_FIELD,
} hop_event_part;

/* The key of each meaning. */
typedef struct {
    hop_event_part from;
    const char *name; /* Of a header; or a field's path. */
} hop_event_key;

/* Start one with `types` set. */
typedef struct {
    const hop_event_types *types;
    bool has_sensitive; /* A name has been looked up that leads to a sensitive field. */
} hop_event_names;

hop_vocabulary hop_event_vocabulary(hop_event_names *names);
