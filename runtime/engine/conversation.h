/* The requests that the engine answers through an outlet: offers, and those of sessions.
 * proto/twohop/wire.proto defines them. */
#pragma once

#include "runtime/engine/engine.h"
#include "runtime/sessions/lease.h"

bool hop_is_conversation(const Twohop__Wire__Request *request);

/* Answers an offer at once, and any other in the next turn. `request` is not trusted. It and the
 * outlet's peer have to last until that turn has returned, and the rest of the outlet for as long
 * as the engine takes turns. */
void hop_engine_converse(hop_engine *engine, const Twohop__Wire__Request *request,
                         hop_outlet outlet);
