/* One listener's work in one turn: what becomes of each message that it has taken. */
#pragma once

#include "runtime/engine/room.h"

typedef struct {
    hop_listener *listener;
    hop_turn *turn;
    hop_room room;
    uint64_t delivered_count;
    hop_intake_room store_room; /* Of a topic. It is measured when its cause is still NULL. */
    bool may_bypass;
    /* Unless 0, so many handlers wait for the message at hand, so it cannot wait to run alone. */
    uint32_t awaited_level;
    bool is_for_backup; /* What it takes goes there. */
} hop_shift;

/* How much the listener's consumers would take now. */
hop_room hop_shift_room(const hop_listener *listener, const hop_engine *engine);

/* Moves the message, fails it, drops it, keeps it as a suspect, or adds it to the departures. */
void hop_shift_route(hop_shift *work, hop_slot slot, hop_message *message);

/* Adds it to the departures, and counts it against the room and the rate. */
void hop_shift_deliver(hop_shift *work, hop_slot slot, hop_message *message, hop_bytes payload);

/* Lets the suspect that is kept run. */
void hop_shift_deliver_suspect(hop_shift *work);
