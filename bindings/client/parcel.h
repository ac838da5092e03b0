/* One send or call, as a program hands it over. It borrows all that it points to. */
#pragma once

#include "runtime/schema/terms.h"

#include <twohop/common.h>

typedef struct {
    const char *destination; /* An export's name, "queue.NAME" or "topic.NAME". */
    const char *operation;
    const ProtobufCMessage *message; /* The payload is this, or else `bytes`. */
    const void *bytes;
    size_t size;
    bool is_call;
    hop_send_options options;

    /* Once it has been checked. */
    hop_bytes headers;
    hop_terms *terms; /* May be NULL. */
} hop_parcel_draft;

/* Whether `name`, which may be NULL, can stand for a destination or an operation. */
bool hop_is_client_name(const char *name);

/* Sets HOP_INVALID for all that is wrong whatever the module is like. */
HOP_MUST_USE bool hop_parcel_check(hop_parcel_draft *parcel, uint64_t max_message_size,
                                   hop_arena *arena, hop_error *error);

/* Writes `parcel->size` bytes. */
void hop_parcel_write_payload(const hop_parcel_draft *parcel, uint8_t *target);

/* Both take a parcel that has been checked, and copy it. The first leaves the payload and the
 * headers out. */
HOP_NEVER_NULL Twohop__Wire__Message *hop_parcel_to_envelope(const hop_parcel_draft *parcel,
                                                             hop_arena *arena);
HOP_NEVER_NULL Twohop__Wire__Message *hop_parcel_to_wire(const hop_parcel_draft *parcel,
                                                         hop_arena *arena);
