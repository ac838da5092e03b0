#include "runtime/assembly/window.h"

#include <stddef.h>

#define WEEK_MS (HOP_DAYS_PER_WEEK * HOP_DAY_MS)
/* 1970 began on a Thursday. */
#define FIRST_MONDAY_MS (4 * HOP_DAY_MS)
/* A window comes round each week, unless a change of the clocks skips it once. */
#define HORIZON_MS (3 * WEEK_MS)

static int64_t earlier_of(int64_t one_ms, int64_t other_ms) {
    return one_ms < other_ms ? one_ms : other_ms;
}

static const hop_era *era_at(const hop_zone *zone, int64_t wall_ms) {
    const hop_era *era = zone->eras;
    while (era->ends_ms <= wall_ms)
        era++;
    return era;
}

/* Its end is only the next moment at which the window may change. */
static hop_window_phase stretch_at(const hop_window *window, int64_t wall_ms) {
    const hop_era *era = era_at(&window->zone, wall_ms);
    /* With days that begin at `from`, the window never runs into the next. */
    int64_t shifted_ms = wall_ms + era->offset_ms - window->from_ms - FIRST_MONDAY_MS;
    int64_t in_week_ms = (shifted_ms % WEEK_MS + WEEK_MS) % WEEK_MS;
    int64_t in_day_ms = in_week_ms % HOP_DAY_MS;
    bool is_its_day = (window->days & 1U << in_week_ms / HOP_DAY_MS) != 0;
    bool is_open = is_its_day && in_day_ms < window->length_ms;
    int64_t left_ms = (is_open ? window->length_ms : HOP_DAY_MS) - in_day_ms;
    return (hop_window_phase){.is_closed = !is_open,
                              .ends_ms = earlier_of(wall_ms + left_ms, era->ends_ms)};
}

hop_window_phase hop_window_at(const hop_window *window, int64_t wall_ms) {
    const hop_window_phase always_open = {.ends_ms = HOP_END_OF_TIME};
    if (window == NULL)
        return always_open;
    hop_window_phase phase = stretch_at(window, wall_ms);
    while (phase.ends_ms < wall_ms + HORIZON_MS) {
        hop_window_phase next = stretch_at(window, phase.ends_ms);
        if (next.is_closed != phase.is_closed)
            return phase;
        phase = next;
    }
    return phase.is_closed ? phase : always_open;
}

int64_t hop_windows_meet(const hop_window *one, const hop_window *other, int64_t wall_ms) {
    for (int64_t moment_ms = wall_ms; moment_ms < wall_ms + HORIZON_MS;) {
        hop_window_phase phase = hop_window_at(one, moment_ms);
        if (!phase.is_closed)
            phase = hop_window_at(other, moment_ms);
        if (!phase.is_closed)
            return moment_ms;
        moment_ms = phase.ends_ms;
    }
    return HOP_END_OF_TIME;
}
