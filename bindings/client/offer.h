/* The sender's side of an offer in proto/twohop/wire.proto. */
#pragma once

#include "bindings/client/connection.h"

/* Sends `message` again only when the engine has said that it has not taken it. Sets HOP_INVALID
 * for a refusal, HOP_CONFLICT or HOP_UNREACHABLE if it was not taken within `timeout_ms`, and
 * HOP_OUTCOME_UNKNOWN if it or its answer was lost. */
HOP_MUST_USE bool hop_connection_offer(hop_connection *connection, Twohop__Wire__Message *message,
                                       uint64_t timeout_ms, hop_arena *arena, hop_error *error);

/* Sets HOP_OUTCOME_UNKNOWN for such a loss. Returns false. */
bool hop_explain_lost_offer(hop_error *error);
