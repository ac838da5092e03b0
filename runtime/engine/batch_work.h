/* Carrying out batches, a slice at a time. A batch's progress commits with what it has done, so it
 * takes each event once, through any crash.
 *
 * Its selection is frozen by revision: an event that opens or changes after the batch has begun has
 * a later one, and is passed over. So is one that the batch resubmits, and that fails again. */
#pragma once

#include "runtime/engine/turn.h"
#include "runtime/recovery/batches.h"

/* Gives the next batch that is due a slice, unless they rest. */
void hop_batches_work(hop_turn *turn);

/* Gives one that has not ended a slice now, as far as its rate allows. */
void hop_batch_advance(hop_turn *turn, hop_batch *batch);

/* Saves it in a phase in which it has ended, and logs what it has done. */
void hop_batch_end(hop_turn *turn, hop_batch *batch, Twohop__Remedy__Batch__Phase phase);
