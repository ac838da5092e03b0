/* The sends that wait for a session's commit, and what the engine has said that it would take. A
 * zeroed one is empty. */
#pragma once

#include "bindings/client/parcel.h"

typedef struct {
    Twohop__Wire__Message **messages;
    size_t count;
    size_t size; /* In a frame. */
    hop_arena arena;

    uint64_t checked_lease; /* Under another, the module may have changed. */
    const Twohop__Wire__Message **checked;
    size_t checked_count;
    hop_arena checked_arena;
} hop_pending_sends;

/* Adds a copy of a parcel that has been checked. Sets HOP_INVALID if one commit cannot hold it too.
 */
HOP_MUST_USE bool hop_pending_sends_add(hop_pending_sends *sends, const hop_parcel_draft *parcel,
                                        uint64_t max_message_size, hop_error *error);

/* Drops the messages. */
void hop_pending_sends_clear(hop_pending_sends *sends);

/* Whether the engine has approved, under `lease`, of the same destination, operation, type and
 * reply_to.
 */
bool hop_pending_sends_know(const hop_pending_sends *sends, const hop_parcel_draft *parcel,
                            uint64_t lease);
void hop_pending_sends_learn(hop_pending_sends *sends, const hop_parcel_draft *parcel,
                             uint64_t lease);

void hop_pending_sends_free(hop_pending_sends *sends);
