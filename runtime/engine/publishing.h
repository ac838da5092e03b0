/* What the listener of a topic does with each message: it gives every subscription whose filter
 * takes it a copy, with an id of its own. The copies commit with the message's removal, and wait
 * while the store has no room for them all. */
#pragma once

#include "runtime/engine/shift.h"

/* Takes a taken message whose payload is one of `operation`. */
void hop_publish(hop_shift *work, hop_slot slot, hop_message *message,
                 const hop_operation_type *operation, hop_bytes payload);
