/* The check of a message from outside, whichever way it has come. */
#pragma once

#include "runtime/engine/turn.h"

/* Returns the entrance that `message` is for, and fills in `parcel`; or NULL, with HOP_INVALID. The
 * payload is not looked at, nor is an operation that an export's service lacks: a message that is
 * wrong so becomes a failed event, which can be mended. */
HOP_MUST_USE hop_listener *hop_admit(const hop_engine *engine, const Twohop__Wire__Message *message,
                                     hop_parcel *parcel, hop_arena *arena, hop_error *error);

HOP_MUST_USE bool hop_admit_size(const hop_assembly *assembly, uint64_t size, hop_error *error);
