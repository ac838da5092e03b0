#include "runtime/engine/room.h"

#include "runtime/base/bounds.h"
#include "runtime/base/quantity.h"
#include "runtime/base/text.h"

/* The part of the quota that is left for the backlog to fail, move and grow in. */
#define RESERVES_PER_QUOTA 8

/* A stored message has an envelope, and may leave as much again of its page empty. */
#define ENVELOPE_SIZE 96
#define PAGE_SLACK (4 * HOP_KIB)

#define TIGHT_BELOW (16 * HOP_KIB)
#define TIGHT_FAILURE_COUNT 64
#define TIGHT_ERROR_SIZE 256
#define ROOM_PER_DELIVERY HOP_KIB /* What its failure would take, if the store is then tight. */
#define LOG_INTERVAL_MS 60000

static uint64_t intake_limit(const hop_assembly *assembly) {
    return assembly->quota - assembly->quota / RESERVES_PER_QUOTA;
}

static hop_store_room measure_up_to(const hop_turn *turn, uint64_t limit) {
    const hop_assembly *assembly = turn->engine->assembly;
    hop_space space = hop_transaction_space(turn->transaction);
    uint64_t below_limit = limit - hop_min(limit, space.used);
    return (hop_store_room){.bytes = hop_min(space.room, below_limit),
                            .is_by_quota =
                                assembly->quota != UINT64_MAX && below_limit <= space.room};
}

static hop_store_room measure(const hop_turn *turn) {
    return measure_up_to(turn, intake_limit(turn->engine->assembly));
}

uint64_t hop_room_left(const hop_turn *turn) {
    return turn->engine->assembly == NULL ? hop_transaction_space(turn->transaction).room
                                          : measure(turn).bytes;
}

bool hop_room_is_short(const hop_turn *turn) {
    const hop_assembly *assembly = turn->engine->assembly;
    uint64_t large_size = assembly == NULL
                              ? HOP_DEFAULT_MESSAGE_SIZE
                              : hop_min(assembly->max_message_size, assembly->quota / 2);
    return hop_room_left(turn) < TIGHT_BELOW + large_size;
}

static const char *describe_limit(const hop_engine *engine, hop_store_room room, hop_arena *arena) {
    if (!room.is_by_quota)
        return "the store's disk is full, but for the reserve";
    return hop_arena_printf(arena, "the store is full, at its store.quota of %s",
                            hop_format_size(engine->assembly->quota).text);
}

/* The messages of a listener that have begun to fail. An export's go on in its target's queue. */
static uint64_t count_failing(const hop_engine *engine, const hop_listener *listener) {
    const hop_listener *internal = hop_target_listener(engine, listener);
    uint64_t rerouted_count =
        internal == listener ? 0 : hop_queue_record_of(internal->queue)->depth;
    return hop_queue_record_of(listener->queue)->retrying + rerouted_count;
}

void hop_room_review(hop_turn *turn) {
    hop_engine *engine = turn->engine;
    bool was_tight = engine->is_tight;
    engine->room = measure(turn);
    engine->is_tight = engine->room.bytes < TIGHT_BELOW;
    if (was_tight || !engine->is_tight)
        return;

    for (size_t index = 0; index < engine->listener_count; index++)
        engine->listeners[index].failing_before_tight =
            count_failing(engine, &engine->listeners[index]);
    if (turn->now.tick < engine->tight_log_tick)
        return;
    engine->tight_log_tick = turn->now.tick + LOG_INTERVAL_MS;
    hop_logger_printf(engine->logger, HOP_LEVEL_WARNING, "store",
                      "%s. Producers wait while the backlog drains",
                      hop_room_obstacle(engine, turn->arena));
}

const char *hop_room_obstacle(const hop_engine *engine, hop_arena *arena) {
    return engine->is_tight ? describe_limit(engine, engine->room, arena) : NULL;
}

bool hop_room_allows_untried(const hop_engine *engine, const hop_listener *listener,
                             uint64_t taken_count) {
    uint64_t out_count = listener->in_flight + taken_count;
    if (!engine->is_tight)
        return out_count < TIGHT_FAILURE_COUNT + engine->room.bytes / ROOM_PER_DELIVERY;
    return count_failing(engine, listener) + out_count <
           listener->failing_before_tight + TIGHT_FAILURE_COUNT;
}

void hop_room_fit_attempt(const hop_turn *turn, hop_message *message, Twohop__Attempt *attempt) {
    if (measure(turn).bytes >= TIGHT_BELOW)
        return;
    message->n_history -= message->n_history > 0;
    attempt->error = hop_text_repair(
        turn->arena, hop_bytes_at(attempt->error, strnlen(attempt->error, TIGHT_ERROR_SIZE)));
    attempt->backtrace[strcspn(attempt->backtrace, "\n")] = '\0';
}

static hop_intake_room room_up_to(hop_turn *turn, uint64_t limit) {
    const hop_engine *engine = turn->engine;
    if (engine->trouble.count > 0) /* What has run already comes first. */
        return (hop_intake_room){
            .cause = hop_arena_printf(turn->arena, "%s", engine->trouble.cause.text)};
    hop_store_room room = measure_up_to(turn, limit);
    return (hop_intake_room){room.bytes, describe_limit(engine, room, turn->arena)};
}

hop_intake_room hop_room_for_intake(hop_turn *turn) {
    return room_up_to(turn, intake_limit(turn->engine->assembly));
}

hop_intake_room hop_room_with_reserve(hop_turn *turn) {
    uint64_t quota = turn->engine->assembly->quota;
    return room_up_to(turn, quota - quota / RESERVES_PER_QUOTA / 2);
}

static uint64_t stored_size(size_t payload_size) {
    uint64_t size = payload_size + ENVELOPE_SIZE;
    return size + hop_min(size, PAGE_SLACK);
}

const char *hop_room_take(hop_intake_room *room, size_t payload_size) {
    if (stored_size(payload_size) > room->bytes)
        return room->cause;
    room->bytes -= stored_size(payload_size);
    return NULL;
}

bool hop_room_check_size(const hop_assembly *assembly, size_t payload_size, hop_error *error) {
    return stored_size(payload_size) <= intake_limit(assembly) ||
           hop_error_set(error, HOP_INVALID,
                         "a message of %zu bytes can never fit under the store.quota of %s",
                         payload_size, hop_format_size(assembly->quota).text);
}
