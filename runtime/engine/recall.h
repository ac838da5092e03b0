/* Deliveries that are out with the consumer, and are no longer to run. */
#pragma once

#include "runtime/engine/state.h"

/* Between turns: takes back what the consumer has not begun of destinations that were just held or
 * halted, or of which something has expired. */
void hop_listeners_recall(hop_engine *engine);

/* Marks for that the listener of `queue`, which has just been halted, and those that it governs. */
void hop_recall_mark(hop_engine *engine, const hop_queue *queue);
