#include "runtime/destinations/timeline.h"

#include "runtime/store/record.h"
#include "twohop/store.pb-c.h"

hop_timeline hop_timeline_load(hop_transaction *transaction, hop_clock clock) {
    hop_timeline timeline = {
        .clock = clock, .first_tick = 1, .first_steady_ns = clock.steady_ns(clock.self)};
    const Twohop__Store__Timeline *last = hop_record_get(
        transaction, hop_key_alone(HOP_KEY_TIMELINE), &twohop__store__timeline__descriptor);
    if (last != NULL) {
        int64_t stopped_ms = clock.wall_ms(clock.self) - last->at_ms;
        timeline.first_tick = last->tick + (stopped_ms > 0 ? (uint64_t)stopped_ms : 0);
    }
    return timeline;
}

hop_moment hop_timeline_now(const hop_timeline *timeline) {
    hop_clock clock = timeline->clock;
    uint64_t running_ns = clock.steady_ns(clock.self) - timeline->first_steady_ns;
    return (hop_moment){.tick = timeline->first_tick + running_ns / HOP_NS_PER_MS,
                        .wall_ms = clock.wall_ms(clock.self)};
}

void hop_timeline_save(hop_transaction *transaction, hop_moment now) {
    Twohop__Store__Timeline record = TWOHOP__STORE__TIMELINE__INIT;
    record.tick = now.tick;
    record.at_ms = now.wall_ms;
    hop_record_put(transaction, hop_key_alone(HOP_KEY_TIMELINE), &record.base);
}
