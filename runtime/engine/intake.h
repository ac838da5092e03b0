/* The first hop: a producer's requests, as proto/twohop/wire.proto defines them. */
#pragma once

#include "runtime/engine/engine.h"
#include "twohop/wire.pb-c.h"

/* Returns the request in a frame from a peer, in `arena`, or NULL with HOP_INVALID. */
const Twohop__Wire__Request *hop_intake_read(hop_bytes frame, hop_arena *arena, hop_error *error);

/* Serves any request but an admin one, a call or one of conversation.h, from a task's `apply`. The
 * reply's parts are in the turn's arena. It may be sent only if the turn commits. */
void hop_intake_serve(hop_turn *turn, const Twohop__Wire__Request *request,
                      Twohop__Wire__Reply *reply);

/* Makes `reply` a problem, with a copy of `text`. */
void hop_reply_problem(Twohop__Wire__Reply *reply, Twohop__Wire__Problem__Code code,
                       const char *text, hop_arena *arena);
