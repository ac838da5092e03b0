/* A step: the delivery of a line's front. It takes the key and the state out, and its success
 * brings back the new state, timers and perhaps the instance's end. */
#pragma once

#include "runtime/engine/turn.h"

/* For the departure of a message that is in a line. */
void hop_step_prepare(hop_turn *turn, const hop_listener *listener, hop_departure *departure);

/* Each takes the dispatch of a step. The first commits all that a success has done, once its
 * message has been removed. The second follows any other outcome. The third is for a send that
 * does not wait for the outcome. */
void hop_step_commit(hop_turn *turn, const hop_dispatch *dispatch, const hop_outcome *outcome);
void hop_step_note_setback(hop_turn *turn, const hop_dispatch *dispatch);
void hop_step_send_early(hop_turn *turn, const hop_dispatch *dispatch,
                         const Twohop__Worker__Send *send);
