/* Finding a message whose handler gets the engine killed, as by using up the machine's memory.
 *
 * A restart charges no attempt, so such a message would otherwise come back for ever. Each message
 * counts the unclean stops in a row at which it may have been running. At two it runs alone, so
 * that the next stop can be laid to it and to no other. Three more make it a failed event.
 *
 * For a first delivery the queue's mark tells that it may have begun. Any other delivery is noted
 * in the message itself, and that commits before it leaves. */
#pragma once

#include "runtime/engine/turn.h"

#define HOP_STOPS_TO_RUN_ALONE 2
#define HOP_STOPS_TO_FAIL 5

/* In the first and the last turn of a run. */
void hop_suspects_start(hop_turn *turn);
void hop_suspects_stop(hop_turn *turn);

/* Brings `unclean_stops` of a message that has just been taken, or read again, up to date. */
void hop_suspect_review(const hop_engine *engine, const hop_queue *queue, hop_slot slot,
                        hop_message *message);

/* For a message that is about to be delivered. */
void hop_suspect_note_delivery(hop_turn *turn, const hop_queue *queue, hop_slot slot,
                               hop_message *message);

/* For a message whose delivery has had an outcome. */
void hop_suspect_acquit(hop_message *message);
void hop_suspects_end_delivery(hop_turn *turn, const hop_dispatch *dispatch);

/* Whether nothing may be taken, because a suspect is to run alone or is doing so. */
bool hop_suspect_stops_others(const hop_engine *engine, hop_suspect suspect);

/* Whether a suspect is held, and nothing runs any more. */
bool hop_suspect_may_leave(const hop_engine *engine);
