#include "runtime/engine/pressure.h"

#include <inttypes.h>

#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"

/* The part of the quota that is left for the backlog to fail, move and grow in. */
#define RESERVES_PER_QUOTA 8
/* A stored message has an envelope, and may leave as much again of its page empty. */
#define ENVELOPE_SIZE 96
#define PAGE_SLACK (4 * HOP_KIB)
/* A listener stops once this much of what it has delivered waits for the store. */
#define MOST_WAITING_OUTCOMES 64
#define MOST_WAITING_SIZE (64 * HOP_MIB)

static uint64_t depth_of(const hop_listener *listener) {
    return hop_queue_record_of(listener->queue)->depth;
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

uint64_t hop_pressure_allowance(const hop_engine *engine, const hop_listener *listener) {
    if (listener->waiting_count >= MOST_WAITING_OUTCOMES ||
        listener->waiting_size >= MOST_WAITING_SIZE)
        return 0;

    const hop_listener *tightest = find_tightest(engine, listener);
    if (tightest == NULL)
        return UINT64_MAX;

    /* Each delivery that is out is likely to add a message. */
    uint64_t headroom = headroom_of(tightest);
    return headroom - hop_min(headroom, listener->in_flight);
}

static const char *describe_full(const hop_listener *full, hop_arena *arena) {
    return hop_arena_printf(arena, "%s is full, at its max_depth of %" PRIu64,
                            full->destination->name, full->destination->max_depth);
}

const char *hop_pressure_obstacle(const hop_engine *engine, const hop_listener *listener,
                                  hop_arena *arena) {
    const hop_listener *tightest = find_tightest(engine, listener);
    return tightest != NULL && headroom_of(tightest) == 0 ? describe_full(tightest, arena) : NULL;
}

hop_intake_room hop_pressure_room(hop_turn *turn) {
    const hop_engine *engine = turn->engine;
    if (engine->trouble.count > 0) /* What has run already comes first. */
        return (hop_intake_room){
            .cause = hop_arena_printf(turn->arena, "%s", engine->trouble.cause.text)};

    hop_space space = hop_transaction_space(turn->transaction);
    uint64_t quota = engine->assembly->quota;
    uint64_t limit = quota - quota / RESERVES_PER_QUOTA;
    uint64_t below_limit = limit - hop_min(limit, space.used);
    if (quota == UINT64_MAX || space.room < below_limit)
        return (hop_intake_room){space.room, "the store's disk is full, but for the reserve"};
    return (hop_intake_room){
        below_limit, hop_arena_printf(turn->arena, "the store is full, at its store.quota of %s",
                                      hop_format_size(quota).text)};
}

/* A paused export with no limit of its own holds as many as the destination that pauses it. */
static const hop_listener *find_full(const hop_engine *engine, const hop_listener *export) {
    if (export->destination->max_depth != UINT64_MAX)
        return headroom_of(export) == 0 ? export : NULL;

    const hop_listener *tightest = find_tightest(engine, export);
    bool is_full = tightest != NULL && headroom_of(tightest) <= export->in_flight &&
                   depth_of(export) >= tightest->destination->max_depth + export->in_flight;
    return is_full ? tightest : NULL;
}

const char *hop_pressure_admit(hop_turn *turn, const hop_listener *export, size_t payload_size,
                               hop_intake_room *room) {
    const hop_listener *full = export == NULL ? NULL : find_full(turn->engine, export);
    if (full != NULL)
        return describe_full(full, turn->arena);

    uint64_t size = payload_size + ENVELOPE_SIZE;
    size += hop_min(size, PAGE_SLACK);
    if (size > room->bytes)
        return room->cause;
    room->bytes -= size;
    return NULL;
}
