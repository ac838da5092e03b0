#include "runtime/base/bounds.h"
#include "runtime/base/memory.h"
#include "runtime/base/text.h"
#include "runtime/engine/backup.h"
#include "runtime/engine/broker/inlet_state.h"
#include "runtime/engine/hold.h"

#include <stdlib.h>

#define LARGEST_WINDOW 32768
#define SMALLEST_WINDOW 64
#define QUOTA_PER_ENTRY 2048
/* A message has two entries, and up to three times the prefetch may be unacknowledged. */
#define ENTRIES_PER_PREFETCH 8

#define COUNT_INTERVAL_MS 2000
#define WATCHED_COUNT_INTERVAL_MS 50
#define WATCHING_MS 1000

static hop_inlet *new_inlet(hop_engine *engine, hop_listener *listener) {
    const hop_assembly *assembly = engine->assembly;
    uint64_t window =
        hop_max(hop_min(assembly->quota / QUOTA_PER_ENTRY, LARGEST_WINDOW), SMALLEST_WINDOW);
    hop_inlet *inlet = hop_allocate(1, sizeof *inlet);
    *inlet = (hop_inlet){
        .next = engine->inlets,
        .engine = engine,
        .listener = listener,
        .amqp = listener->destination->amqp,
        .recents = {.window = window},
        .prefetch = hop_prefetch_of(assembly, listener->destination, window / ENTRIES_PER_PREFETCH),
        .backlog_end = hop_queue_record_of(listener->queue)->next_position};
    hop_error_set(&inlet->outage, HOP_NO_ERROR, "it has not reached its broker yet");
    return inlet;
}

static void recall_taken(hop_inlet *inlet, hop_turn *turn) {
    size_t count = 0;
    const hop_imprint *taken =
        hop_journal_list_taken(inlet->listener->queue, turn->transaction, &count);
    for (size_t index = 0; index < count; index++)
        hop_recents_add(&inlet->recents, taken[index]);
}

/* An export that has been renamed may get the messages of its former journal again. */
void hop_inlets_open(hop_turn *turn) {
    hop_engine *engine = turn->engine;
    for (size_t index = 0; index < engine->directory.count; index++) {
        hop_queue *queue = engine->directory.queues[index];
        hop_listener *listener = hop_listener_of(engine, queue);
        if (listener == NULL || listener->destination->amqp == NULL) {
            hop_journal_close(queue, turn->transaction, turn->now.tick);
            continue;
        }
        listener->inlet = new_inlet(engine, listener);
        engine->inlets = listener->inlet;
        recall_taken(listener->inlet, turn);
    }
}

void hop_inlets_free(hop_engine *engine) {
    while (engine->inlets != NULL) {
        hop_inlet *inlet = engine->inlets;
        engine->inlets = inlet->next;
        hop_arrivals_free(&inlet->waiting);
        hop_arrivals_free(&inlet->running);
        hop_arrivals_free(&inlet->decided);
        hop_recents_free(&inlet->recents);
        hop_shelf_free(&inlet->shelf);
        free(inlet);
    }
}

hop_inlet *hop_engine_inlet(const hop_engine *engine, size_t destination) {
    return engine->listeners[destination].inlet;
}

static void log_line(const hop_inlet *inlet, hop_level level, const char *text) {
    hop_log_line line = {.level = level,
                         .event = "broker",
                         .text = text,
                         .destination = inlet->listener->destination->name};
    inlet->engine->logger.write(inlet->engine->logger.self, &line);
}

/* Each try to connect fails anew, and is logged only if it does so in another way. */
static void note_trouble(const hop_inlet *inlet, hop_error *trouble, const char *cause) {
    if (!hop_text_equals(trouble->text, cause))
        log_line(inlet, HOP_LEVEL_ERROR, cause);
    hop_error_set(trouble, HOP_UNREACHABLE, "%s", cause);
}

static void change_connection(hop_inlet *inlet, uint64_t connection) {
    inlet->connection = connection;
    hop_arrivals_free(&inlet->waiting);
    memset(inlet->empty_ticks, 0, sizeof inlet->empty_ticks);
}

void hop_inlet_connect(hop_inlet *inlet, uint64_t connection) {
    change_connection(inlet, connection);
    inlet->outage = (hop_error){0};
    log_line(inlet, HOP_LEVEL_INFO, "connected to its broker");
}

void hop_inlet_disconnect(hop_inlet *inlet, const char *cause) {
    change_connection(inlet, 0);
    note_trouble(inlet, &inlet->outage, cause);
}

void hop_inlet_note_backout_trouble(hop_inlet *inlet, const char *cause) {
    if (cause == NULL)
        inlet->backout_trouble = (hop_error){0};
    else
        note_trouble(inlet, &inlet->backout_trouble, cause);
}

const char *hop_inlet_outage(const hop_inlet *inlet) {
    if (inlet->connection == 0)
        return inlet->outage.text;
    return inlet->backout_trouble.code == HOP_NO_ERROR ? NULL : inlet->backout_trouble.text;
}

void hop_inlet_add(hop_inlet *inlet, hop_arrivals *arrivals) {
    if (arrivals->count == 0)
        return;
    hop_moment now = hop_timeline_now(&inlet->engine->timeline);
    memset(inlet->empty_ticks, 0, sizeof inlet->empty_ticks);
    inlet->passing_count -= hop_min(inlet->passing_count, arrivals->count);
    for (hop_arrival *arrival; (arrival = hop_arrivals_pop(arrivals)) != NULL;) {
        arrival->tick = now.tick;
        if (arrival->sent_at_ms == 0)
            arrival->sent_at_ms = now.wall_ms;
        if (arrival->connection == inlet->connection)
            hop_arrivals_push(&inlet->waiting, arrival);
        else
            free(arrival);
    }
}

/* A queue that is never empty is passed all the same, by as many messages as it has had. */
static void note_passing(hop_inlet *inlet, uint64_t now_tick) {
    inlet->passed_tick = hop_max(inlet->passed_tick, inlet->empty_ticks[0]);
    if (inlet->passing_count > 0 && inlet->passing_tick > inlet->passed_tick)
        return;
    inlet->passed_tick = hop_max(inlet->passed_tick, inlet->passing_tick);
    inlet->passing_tick = now_tick;
    inlet->passing_count = inlet->counts.ready + inlet->recents.window;
}

/* A message that is on its way here, or back, is in no count. So it takes two to be sure. */
void hop_inlet_note_counts(hop_inlet *inlet, hop_broker_counts counts) {
    uint64_t now_tick = hop_engine_tick(inlet->engine);
    bool is_empty = counts.ready == 0 && !counts.has_unsettled;
    inlet->counts = counts;
    inlet->shelf.is_counted = true;
    inlet->empty_ticks[0] = is_empty ? inlet->empty_ticks[1] : 0;
    inlet->empty_ticks[1] = is_empty ? now_tick - hop_min(now_tick, counts.age_ms) : 0;
    note_passing(inlet, now_tick);
    if (counts.backed_out == 0 && !inlet->shelf.is_open)
        inlet->cleared_tick = now_tick;
}

hop_sighting_times hop_inlets_times(const hop_engine *engine, uint64_t tick) {
    hop_sighting_times times = {.now_tick = tick,
                                .start_tick = engine->timeline.first_tick,
                                .passed_tick = tick,
                                .cleared_tick = tick};
    for (const hop_inlet *inlet = engine->inlets; inlet != NULL; inlet = inlet->next) {
        times.passed_tick = hop_min(times.passed_tick, inlet->passed_tick);
        times.cleared_tick = hop_min(times.cleared_tick, inlet->cleared_tick);
    }
    return times;
}

bool hop_inlet_is_stopped(const hop_inlet *inlet, uint64_t tick) {
    const hop_listener *target = hop_target_listener(inlet->engine, inlet->listener);
    return inlet->engine->is_draining || hop_is_halted(inlet->listener) || hop_is_halted(target) ||
           (hop_is_held(target, tick) && !hop_backup_stands_in(target, tick));
}

hop_inlet_wishes hop_inlet_wishes_of(const hop_inlet *inlet) {
    uint64_t tick = hop_engine_tick(inlet->engine);
    bool consumes = !hop_inlet_is_stopped(inlet, tick) && inlet->backlog_end == 0 &&
                    !inlet->prefetch.is_swamped;
    bool is_watched = inlet->watched_tick != 0 && tick < inlet->watched_tick + WATCHING_MS;
    return (hop_inlet_wishes){.prefetch = consumes ? inlet->prefetch.count : 0,
                              .count_interval_ms =
                                  is_watched ? WATCHED_COUNT_INTERVAL_MS : COUNT_INTERVAL_MS};
}

hop_arrivals *hop_inlet_decided(hop_inlet *inlet) {
    return &inlet->decided;
}

hop_shelf *hop_inlet_shelf(hop_inlet *inlet) {
    return &inlet->shelf;
}
