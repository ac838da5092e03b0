/* Best-effort messages, which are confirmed while they are only in memory. They gather for a few
 * milliseconds, or until another request comes, and are then stored like any other. */
#pragma once

#include "runtime/engine/turn.h"

/* Keeps a copy. Sets HOP_INVALID for a refusal, and HOP_CONFLICT for a want of room. */
HOP_MUST_USE bool hop_offers_add(hop_engine *engine, const Twohop__Wire__Message *message,
                                 hop_error *error);

/* Before a turn: has it store them first, if they are due. */
void hop_offers_submit(hop_engine *engine, uint64_t tick);

uint64_t hop_offers_next_tick(const hop_engine *engine);
