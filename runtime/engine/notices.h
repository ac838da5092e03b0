/* `on_failed_event`. A notice is a message like any other, which commits with the event that it
 * tells of, and whose answer is carried out with its success.
 *
 * Nothing can loop. An event that opens again brings no second notice. Nor does one of the handler
 * itself, or of any message that follows from a notice, as a header shows. */
#pragma once

#include "runtime/engine/turn.h"

/* For an event that is new. */
void hop_notice_send(hop_turn *turn, const hop_event *event);

/* Carries out the handler's decision, unless an operator has come first. */
void hop_notice_answer(hop_turn *turn, const Twohop__Store__Notice *notice,
                       const hop_answer *answer);

/* The event as a packed twohop.FailedEvent. */
hop_bytes hop_notice_describe(hop_turn *turn, const hop_event *event, bool has_payload);
