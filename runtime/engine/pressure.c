#include "runtime/engine/pressure.h"

#include "runtime/base/bounds.h"

#include <inttypes.h>

/* A listener stops once this much of what it has delivered waits for the store. */
#define MOST_WAITING_OUTCOMES 64
#define MOST_WAITING_SIZE (64 * HOP_MIB)

/* Timers do not count, or they would shut out the messages that cancel them. */
static uint64_t depth_of(const hop_listener *listener) {
    const hop_queue_record *record = hop_queue_record_of(listener->queue);
    return record->depth - (hop_has_instances(listener) ? record->scheduled : 0);
}

static uint64_t headroom_of(const hop_listener *listener) {
    uint64_t limit = listener->destination->max_depth;
    return limit - hop_min(limit, depth_of(listener));
}

/* The bottleneck with the least headroom, or NULL if it has none. */
static const hop_listener *find_tightest(const hop_engine *engine, const hop_listener *listener) {
    const hop_listener *tightest = NULL;
    for (size_t index = 0; index < listener->destination->bottleneck_count; index++) {
        const hop_listener *next = &engine->listeners[listener->destination->bottlenecks[index]];
        if (tightest == NULL || headroom_of(next) < headroom_of(tightest))
            tightest = next;
    }
    return tightest;
}

static bool never_pauses(const hop_listener *listener) {
    return hop_is_topic(listener) || hop_queue_record_of(listener->queue)->is_fed_by_link;
}

uint64_t hop_pressure_allowance(const hop_engine *engine, const hop_listener *listener) {
    if (listener->waiting_count >= MOST_WAITING_OUTCOMES ||
        listener->waiting_size >= MOST_WAITING_SIZE)
        return 0;

    const hop_listener *tightest = find_tightest(engine, listener);
    if (tightest == NULL || never_pauses(listener))
        return UINT64_MAX;

    /* Each delivery that is out is likely to add a message. */
    uint64_t headroom = headroom_of(tightest);
    return headroom - hop_min(headroom, listener->in_flight);
}

static const char *describe_full(const hop_listener *full, hop_arena *arena) {
    return hop_arena_printf(arena, "%s is full, at its max_depth of %" PRIu64,
                            full->destination->name, full->destination->max_depth);
}

const char *hop_pressure_bottleneck(const hop_engine *engine, const hop_listener *export,
                                    hop_arena *arena) {
    const hop_listener *tightest = find_tightest(engine, export);
    return tightest != NULL && headroom_of(tightest) == 0 ? describe_full(tightest, arena) : NULL;
}

const char *hop_pressure_obstacle(const hop_engine *engine, const hop_listener *listener,
                                  hop_arena *arena) {
    return never_pauses(listener) ? NULL : hop_pressure_bottleneck(engine, listener, arena);
}

const char *hop_pressure_own_refusal(const hop_listener *export, hop_arena *arena) {
    return headroom_of(export) == 0 ? describe_full(export, arena) : NULL;
}

/* If it took more while it was not paused, its producers would later wait for all that to drain. */
static const char *refuse_for_bottleneck(const hop_engine *engine, const hop_listener *export,
                                         hop_arena *arena) {
    const hop_queue_record *record = hop_queue_record_of(export->queue);
    uint64_t busy_count = record->scheduled + record->retrying + export->in_flight;
    uint64_t waiting_count = record->depth - hop_min(record->depth, busy_count);
    for (size_t index = 0; index < export->destination->bottleneck_count; index++) {
        const hop_destination_model *next =
            engine->listeners[export->destination->bottlenecks[index]].destination;
        if (waiting_count >= next->max_depth)
            return hop_arena_printf(
                arena, "%s is full, at the max_depth of %" PRIu64 " that it takes from %s",
                export->destination->name, next->max_depth, next->name);
    }
    return NULL;
}

const char *hop_pressure_refusal(const hop_engine *engine, const hop_listener *export,
                                 hop_arena *arena) {
    /* Nothing piles up on an entrance that never pauses, so its other producers wait at once. */
    const char *refusal =
        never_pauses(export) ? hop_pressure_bottleneck(engine, export, arena) : NULL;
    if (refusal != NULL)
        return refusal;
    if (export->destination->max_depth == UINT64_MAX)
        return refuse_for_bottleneck(engine, export, arena);
    return hop_pressure_own_refusal(export, arena);
}
