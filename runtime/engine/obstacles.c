#include "runtime/engine/obstacles.h"

#include "runtime/base/text.h"
#include "runtime/engine/backup.h"
#include "runtime/engine/broker/inlet_state.h"
#include "runtime/engine/forwarder.h"
#include "runtime/engine/hold.h"
#include "runtime/engine/pressure.h"
#include "runtime/engine/room.h"
#include "runtime/engine/route.h"
#include "runtime/engine/splitting.h"
#include "runtime/engine/transactions/coordinator.h"
#include "runtime/engine/undeliverable.h"

#include <inttypes.h>

static const char *describe_missing(const hop_listener *listener, hop_arena *arena) {
    uint64_t count = hop_queue_missing_count(listener->queue);
    if (count == 0)
        return NULL;
    return hop_arena_printf(arena,
                            "the store is damaged: %" PRIu64
                            " message%s of %s cannot be found. Run \"twohop verify\"",
                            count, hop_plural(count), listener->destination->name);
}

void hop_listener_remark_on_missing(hop_listener *listener, hop_turn *turn) {
    const char *text = listener->misses_messages ? NULL : describe_missing(listener, turn->arena);
    if (text != NULL)
        hop_transaction_remark(turn->transaction, text);
    listener->misses_messages |= text != NULL;
}

const char *hop_listener_outage(const hop_listener *listener, const hop_turn *turn) {
    const hop_listener *target = hop_target_listener(turn->engine, listener);
    if (hop_backup_stands_in(listener, turn->now.tick))
        return hop_arena_printf(
            turn->arena, "its messages go to %s: %s",
            turn->engine->listeners[listener->destination->backup].destination->name,
            hop_hold_cause(listener));
    if (listener->forwarder != NULL && hop_forwarder_outage(listener->forwarder) != NULL)
        return hop_forwarder_outage(listener->forwarder);
    if (listener->inlet != NULL && hop_inlet_outage(listener->inlet) != NULL)
        return hop_inlet_outage(listener->inlet);
    if (!hop_is_held(target, turn->now.tick))
        return hop_coordinator_outage_of(turn->engine->coordinator, listener);
    if (target == listener)
        return hop_hold_cause(target);
    if (listener->inlet != NULL && hop_inlet_is_stopped(listener->inlet, turn->now.tick))
        return hop_arena_printf(turn->arena, "its messages stay with the broker while %s is held",
                                target->destination->name);
    if (!hop_route_may_bypass(turn->engine->assembly, listener->destination))
        return NULL;
    return hop_arena_printf(turn->arena, "it bypasses nothing, and its messages wait in %s",
                            target->destination->name);
}

const char *hop_listener_obstacle(const hop_listener *listener, const hop_engine *engine,
                                  hop_arena *arena) {
    const char *obstacle = hop_trouble_obstacle(engine);
    if (obstacle == NULL)
        obstacle = describe_missing(listener, arena);
    if (obstacle == NULL)
        obstacle = hop_pressure_obstacle(engine, listener, arena);
    if (obstacle == NULL && listener->publishing_tick > hop_engine_tick(engine))
        obstacle = "the store has no room for the copies of its next message";
    const hop_listener *blocker = hop_undeliverable_blocker(engine, listener);
    if (obstacle == NULL && blocker != NULL)
        obstacle = hop_arena_printf(arena, "its exception destination %s",
                                    hop_pressure_own_refusal(blocker, arena));
    if (obstacle == NULL && engine->consumer.operations != NULL && hop_has_handlers(listener))
        obstacle = engine->consumer.operations->obstacle(engine->consumer.self, listener->index);
    if (obstacle == NULL && hop_is_export(listener))
        obstacle = hop_room_obstacle(engine, arena);
    return obstacle;
}
