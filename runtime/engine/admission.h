/* The check of a message from outside, whichever way it has come. */
#pragma once

#include "runtime/engine/turn.h"

/* Returns the export that `message` is for, and fills in `parcel`; or NULL, with HOP_INVALID. The
 * payload is not looked at, nor is an operation that the service lacks: a message that is wrong so
 * becomes a failed event, which can be mended. */
HOP_MUST_USE hop_listener *hop_admit(hop_turn *turn, const Twohop__Wire__Message *message,
                                     hop_parcel *parcel, hop_error *error);

HOP_MUST_USE bool hop_admit_size(const hop_assembly *assembly, uint64_t size, hop_error *error);
