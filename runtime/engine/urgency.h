/* A request that waits its turn lends its level to what it stands behind.
 *
 * The pool keeps a worker for each level of waiting, so the innermost request always finds one. But
 * nothing passes the front of a line. At a lower level, that front, or a request which its handler
 * waits for, could lie unbegun while every worker waits for it. */
#pragma once

#include "runtime/engine/questions.h"

/* The highest level of the awaited requests that stand behind `dispatch`, or 0. */
uint32_t hop_urgency_of(const hop_engine *engine, const hop_dispatch *dispatch);

/* For an inquiry that begins to wait. */
void hop_urgency_begin(hop_inquiry *inquiry);

/* After a turn: raises what those inquiries stand behind. If that has not begun, it is recalled, to
 * leave again at its new level. */
void hop_urgency_lend(hop_engine *engine);
