#include "runtime/engine/broker/prefetch.h"

#include "runtime/base/bounds.h"

#define PERIOD_MS 100
#define PER_WORKER 2
/* Each change takes a new subscription, so the count falls only when it is far too high. */
#define TOLERATED_EXCESS 8

hop_prefetch hop_prefetch_of(const hop_assembly *assembly, const hop_destination_model *export,
                             uint64_t limit) {
    uint64_t workers =
        hop_min(assembly->components[export->component].concurrency, assembly->max_workers);
    uint64_t fixed = export->amqp->prefetch;
    uint64_t most = hop_min(fixed != 0 ? fixed : HOP_MAX_PREFETCH, limit);
    uint64_t least = fixed != 0 ? most : hop_min(PER_WORKER * hop_max(workers, 1), most);
    return (hop_prefetch){.count = least, .least = least, .most = most};
}

void hop_prefetch_review(hop_prefetch *prefetch, uint64_t ended_count, uint64_t waiting_count,
                         uint64_t tick) {
    prefetch->ended_count += ended_count;
    if (tick >= prefetch->since_tick + PERIOD_MS) {
        uint64_t per_period = prefetch->ended_count * PERIOD_MS / (tick - prefetch->since_tick);
        bool is_behind = waiting_count > 0;
        if (per_period > prefetch->count ||
            (is_behind && prefetch->was_behind && per_period * TOLERATED_EXCESS < prefetch->count))
            prefetch->count = hop_max(prefetch->least, hop_min(2 * per_period, prefetch->most));
        prefetch->was_behind = is_behind;
        prefetch->since_tick = tick;
        prefetch->ended_count = 0;
    }
    prefetch->is_swamped = waiting_count > (prefetch->is_swamped ? 1 : 4) * prefetch->count / 2;
}
