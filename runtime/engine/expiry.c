#include "runtime/engine/expiry.h"

#include "runtime/base/bounds.h"
#include "runtime/destinations/links.h"
#include "runtime/engine/forwarder.h"
#include "runtime/engine/room.h"
#include "runtime/engine/settlement.h"
#include "runtime/engine/undeliverable.h"

/* What a message gains on an exception destination, or as a failed event. */
#define GROWTH_SIZE 256
#define REST_MS 1000

bool hop_has_expired(hop_turn *turn, const hop_listener *listener, const hop_message *message) {
    return hop_message_has_expired(message, turn->now.tick) &&
           (listener->forwarder == NULL ||
            !hop_link_awaits(turn->transaction, hop_forwarder_link(listener->forwarder), message));
}

uint64_t hop_expiry_next_tick(const hop_listener *listener, const hop_engine *engine) {
    bool rests = engine->is_draining || hop_has_ended(listener) ||
                 hop_undeliverable_blocker(engine, listener) != NULL;
    return rests ? HOP_NEVER
                 : hop_max(hop_queue_next_expiry(listener->queue), listener->expiring_tick);
}

static void expire(hop_listener *listener, hop_turn *turn, uint64_t position,
                   hop_intake_room *room) {
    uint64_t found = position;
    hop_message *message = hop_queue_peek(listener->queue, turn->transaction, &found);
    if (message == NULL || found != position || !hop_has_expired(turn, listener, message))
        return;
    hop_slot slot = {0};
    uint64_t due_tick = 0;
    message = hop_queue_take_at(listener->queue, turn->transaction, position, HOP_NEVER, &slot,
                                &due_tick);
    if (message == NULL) {
        listener->has_expired_out = true;
    } else if (hop_route_discards(message) || hop_room_take(room, GROWTH_SIZE) == NULL) {
        hop_settle_expired(turn, listener, slot, message);
    } else {
        hop_queue_postpone(listener->queue, turn->transaction, slot, message, turn->now.tick + 1);
        listener->expiring_tick = turn->now.tick + REST_MS;
    }
}

void hop_expiry_sweep(hop_listener *listener, hop_turn *turn, size_t step_limit) {
    if (hop_expiry_next_tick(listener, turn->engine) > turn->now.tick)
        return;
    hop_intake_room room = hop_room_with_reserve(turn);
    for (size_t step = 0;
         step < step_limit && hop_expiry_next_tick(listener, turn->engine) <= turn->now.tick;
         step++) {
        uint64_t position = 0;
        if (hop_turn_is_full(turn) ||
            !hop_queue_pop_expiry(listener->queue, turn->transaction, turn->now.tick, &position))
            return;
        expire(listener, turn, position, &room);
    }
}
