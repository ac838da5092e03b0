/* The types of failed events' payloads, from the descriptors in the store. No library is needed. */
#pragma once

#include "runtime/recovery/failed_events.h"
#include "runtime/schema/schema.h"

/* It loads each schema once, when that is first needed. Start it with the first two set. */
typedef struct {
    hop_transaction *transaction;
    const hop_directory *directory;
    hop_schema **schemas; /* Of each retired destination by its number, and the present one at 0. */
} hop_event_types;

/* All that it has returned ends with it. */
void hop_event_types_free(hop_event_types *types);

/* Returns NULL if the store does not describe it. */
const hop_service_type *hop_event_types_service(hop_event_types *types, const hop_queue *queue);

/* Returns NULL, with HOP_INVALID, if the event's destination has no such operation. */
HOP_MUST_USE const hop_type *hop_event_type(hop_event_types *types, const hop_event *event,
                                            hop_error *error);
