/* Scheduled messages join their queue as they fall due. On a destination that keeps order they take
 * their turn by due time, also among what is still on its way there from an export, a
 * subscription or a pipeline. So a timer does not overtake the answer that came in time to cancel
 * it. */
#pragma once

#include "runtime/engine/turn.h"

void hop_delays_release(const hop_listener *listener, hop_turn *turn, size_t step_limit);

/* Before `message` is moved to such a destination: releases what fell due before it arrived. */
void hop_delays_release_before(const hop_listener *target, hop_turn *turn,
                               const hop_message *message);

uint64_t hop_delays_next_tick(const hop_listener *listener, const hop_engine *engine);
