#include "runtime/engine/opening_hours.h"

#include "runtime/base/bounds.h"
#include "runtime/engine/recall.h"

#define LONGEST_UNWATCHED_MS 5000

static void log_phase(const hop_engine *engine, const hop_listener *listener) {
    hop_arena arena = {0};
    const char *state = listener->phase.is_closed ? "closed" : "open";
    hop_log_line line = {.level = HOP_LEVEL_INFO,
                         .event = "window",
                         .text =
                             hop_arena_printf(&arena, "the service window is %s until %s", state,
                                              hop_format_time(listener->phase.ends_ms).text),
                         .destination = listener->destination->name};
    engine->logger.write(engine->logger.self, &line);
    hop_arena_free(&arena);
}

static void review(hop_engine *engine, hop_listener *listener, int64_t wall_ms) {
    hop_window_phase former = listener->phase;
    listener->phase = hop_window_at(listener->destination->window, wall_ms);
    if (listener->phase.is_closed == former.is_closed)
        return;
    log_phase(engine, listener);
    if (listener->phase.is_closed)
        hop_recall_mark(engine, listener->queue);
}

void hop_hours_review(hop_engine *engine) {
    hop_hours *hours = &engine->hours;
    if (hours->ends_ms == HOP_END_OF_TIME)
        return;
    int64_t wall_ms = hop_timeline_now(&engine->timeline).wall_ms;
    if (hours->began_ms <= wall_ms && wall_ms < hours->ends_ms)
        return;
    *hours = (hop_hours){.began_ms = wall_ms, .ends_ms = HOP_END_OF_TIME};
    for (size_t index = 0; index < engine->listener_count; index++) {
        hop_listener *listener = &engine->listeners[index];
        review(engine, listener, wall_ms);
        if (listener->phase.ends_ms < hours->ends_ms)
            hours->ends_ms = listener->phase.ends_ms;
    }
}

uint64_t hop_hours_next_tick(const hop_engine *engine) {
    if (engine->hours.ends_ms == HOP_END_OF_TIME)
        return HOP_NEVER;
    hop_moment now = hop_timeline_now(&engine->timeline);
    int64_t left_ms = engine->hours.ends_ms - now.wall_ms;
    return now.tick + (left_ms < 0 ? 0 : hop_min((uint64_t)left_ms, LONGEST_UNWATCHED_MS));
}

int64_t hop_hours_opening_ms(const hop_listener *listener, int64_t wall_ms) {
    const hop_listener *governor = listener->governor;
    return hop_windows_meet(listener->destination->window,
                            governor == NULL ? NULL : governor->destination->window, wall_ms);
}
