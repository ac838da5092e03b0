/* A message as one line for people, such as `credit.Unknown {id: "E-7"}`. A worker has no JSON. */
#pragma once

#include "runtime/base/arena.h"
#include "twohop/worker.pb-c.h"

/* `message` has come from hop_arena_unpack. Fields that are not set are left out, and those that
 * `plan` calls sensitive are masked. */
HOP_NEVER_NULL char *hop_message_text(const ProtobufCMessage *message,
                                      const Twohop__Worker__Plan *plan, hop_arena *arena);
