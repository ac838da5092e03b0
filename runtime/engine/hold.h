/* Outages, which cost no attempts. A component's destination is held when a delivery finds
 * something unavailable, or `hold_after` different messages fail in a row. It then delivers only
 * probes, one at a time, until one succeeds. A bypass is a delivery of the target's, and counts as
 * one here.
 *
 * Each success that follows failures begins a new epoch. A message that fails again in a later
 * epoch than last time has seen another succeed meanwhile, so the fault is its own, and it is
 * charged. */
#pragma once

#include "runtime/engine/turn.h"

/* Each takes the listener of a component's or import's own destination. */

bool hop_is_held(const hop_listener *listener, uint64_t tick);

const char *hop_hold_cause(const hop_listener *listener);

/* When the hold ends by `max_hold`. From then until a success, failures are charged. */
uint64_t hop_hold_end_tick(const hop_listener *listener);

/* Returns whether `failure` is put down to an outage, so that `message` is not to be charged. */
bool hop_hold_absorbs(hop_turn *turn, hop_listener *listener, hop_message *message,
                      const Twohop__Worker__Failure *failure);

void hop_hold_note_success(hop_turn *turn, const hop_listener *listener);

/* Lifts a hold that has no message left to probe with, unless a backup has taken them. */
void hop_hold_review(hop_turn *turn, const hop_listener *listener);

/* Where the message for the next probe lies: the oldest and the newest take turns. In a long hold
 * every third is one between them, since both may be bad. */
uint64_t hop_hold_probe_position(hop_turn *turn, const hop_listener *listener);
void hop_hold_note_probe(hop_turn *turn, const hop_listener *listener);
