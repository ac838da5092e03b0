#include "runtime/engine/slice.h"

#include "runtime/base/bounds.h"

#define SLICE_NS HOP_NS_PER_MS
/* With no traffic nobody waits, and each slice costs a round trip or a commit. */
#define QUIET_SLICE_NS (10 * HOP_NS_PER_MS)
#define QUIET_AFTER_MS 1000
#define TRICKLE_INTERVAL_MS UINT64_C(50)
/* A slice costs its share of a commit too. */
#define RESTS_PER_SLICE 7

static uint64_t steady_ns(const hop_turn *turn) {
    hop_clock clock = turn->engine->timeline.clock;
    return clock.steady_ns(clock.self);
}

/* Each outcome moves the traffic's tick ahead of the present, so a trickle, such as the probes of a
 * hold, is no traffic. */
void hop_slices_note_traffic(const hop_turn *turn, const hop_outcome *const *outcomes,
                             size_t count) {
    const size_t most_count = QUIET_AFTER_MS / TRICKLE_INTERVAL_MS;
    size_t outcome_count = 0;
    for (size_t index = 0; index < count && outcome_count < most_count; index++)
        outcome_count +=
            !hop_dispatches_find(&turn->engine->dispatches, outcomes[index]->token)->resubmitted;
    uint64_t *tick = &turn->engine->traffic_tick;
    *tick = hop_min(hop_max(*tick, turn->now.tick) + outcome_count * TRICKLE_INTERVAL_MS,
                    turn->now.tick + QUIET_AFTER_MS);
}

static bool has_traffic(const hop_turn *turn) {
    return turn->engine->traffic_tick > turn->now.tick + 2 * TRICKLE_INTERVAL_MS;
}

static uint64_t spent_ns(const hop_slice *slice) {
    return steady_ns(slice->turn) - slice->began_ns + slice->later_ns;
}

hop_slice hop_slice_begin(const hop_turn *turn, size_t step_limit) {
    return (hop_slice){.turn = turn, .began_ns = steady_ns(turn), .step_limit = step_limit};
}

bool hop_slice_step(hop_slice *slice) {
    const hop_turn *turn = slice->turn;
    uint64_t length_ns = has_traffic(turn) ? SLICE_NS : QUIET_SLICE_NS;
    bool is_over = slice->step_count >= slice->step_limit || hop_turn_is_full(turn) ||
                   spent_ns(slice) >= length_ns;
    if (is_over && slice->step_count > 0)
        return false;
    slice->step_count++;
    return true;
}

uint64_t hop_slice_rest_ms(const hop_slice *slice) {
    uint64_t rest_ns = spent_ns(slice) * RESTS_PER_SLICE;
    return has_traffic(slice->turn) ? (rest_ns + HOP_NS_PER_MS - 1) / HOP_NS_PER_MS : 0;
}
