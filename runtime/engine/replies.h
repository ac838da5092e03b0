/* What goes to the `reply_to` of a message: its answer, or a report that it was undeliverable.
 * Neither has a `reply_to` itself, so a report never causes a report. */
#pragma once

#include "runtime/engine/turn.h"

void hop_reply_with_answer(hop_turn *turn, const hop_message *request, const hop_answer *answer);

/* A copy of `message`, which tells its own type, with these headers. */
void hop_reply_with_report(hop_turn *turn, const hop_message *message, hop_bytes headers);
