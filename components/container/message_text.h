/* A message as one line for people, such as `credit.Unknown {id: "E-7"}`. A worker has no JSON. */
#pragma once

#include "runtime/base/arena.h"

/* `message` has come from hop_arena_unpack. Fields that are not set are left out. */
HOP_NEVER_NULL char *hop_message_text(const ProtobufCMessage *message, hop_arena *arena);
