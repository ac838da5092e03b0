/* The types of failed events' payloads, from the descriptors in the store. No library is needed. */
#pragma once

#include "runtime/recovery/failed_events.h"
#include "runtime/schema/schema.h"

/* Each schema that has been needed. A zeroed cache is empty. It is for a module whose destinations
 * have been declared, since they do not change after that. */
typedef struct {
    hop_schema **schemas; /* Of each retired destination by its number, and the present one at 0. */
    size_t count;
} hop_schema_cache;

/* All that has come from it ends with it. */
void hop_schema_cache_free(hop_schema_cache *cache);

typedef struct {
    hop_transaction *transaction;
    const hop_directory *directory;
    hop_schema_cache *cache;
} hop_event_types;

/* Both return NULL if the store does not describe it. `queue` may be NULL. */
const hop_service_type *hop_event_types_service(const hop_event_types *types,
                                                const hop_queue *queue);
const hop_type *hop_event_types_named(const hop_event_types *types, const hop_queue *queue,
                                      const char *name);

/* Returns NULL, with HOP_INVALID, if the event's destination has no such operation. */
HOP_MUST_USE const hop_type *hop_event_type(const hop_event_types *types, const hop_event *event,
                                            hop_error *error);

/* Whether bytes that have come to the event's destination could hold a sensitive field, whichever
 * of its operations they were meant for. */
bool hop_event_may_be_sensitive(const hop_event_types *types, const hop_event *event);
