/* The type of a failed event's payload, from the descriptors in the store. No library is needed. */
#pragma once

#include "runtime/recovery/failed_events.h"
#include "runtime/schema/schema.h"

/* Returns the type, which lives in `*schema`; or NULL, with HOP_INVALID, if the event's destination
 * has no such operation. The caller frees `*schema` either way. */
HOP_MUST_USE const hop_type *hop_event_type(hop_transaction *transaction, const hop_event *event,
                                            const hop_directory *directory, hop_schema **schema,
                                            hop_error *error);
