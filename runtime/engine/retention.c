#include "runtime/engine/retention.h"

#include "runtime/base/bounds.h"
#include "runtime/engine/room.h"
#include "runtime/engine/slice.h"
#include "runtime/instances/tracking.h"
#include "runtime/recovery/audit.h"

#define MOST_STEPS 256
#define SHORTEST_REST_MS 2
/* Out of step with the retries of a batch, whose failing turn it must not always share. */
#define SHEDDING_INTERVAL_MS 70
/* Records that expire one after the other share a commit. */
#define SHORTEST_INTERVAL_MS 1000
#define LONGEST_INTERVAL_MS (UINT64_C(3600) * 1000)

typedef struct {
    uint64_t (*oldest_tick)(hop_transaction *transaction);
    void (*expire_oldest)(hop_transaction *transaction);
    uint64_t keep_ms;
    bool may_go_early;
} collection;

/* Returns when the next of them is due. What is yet to come is due no sooner than `keep_ms` on. */
static uint64_t sweep(hop_turn *turn, const collection *kept, hop_slice *slice) {
    uint64_t now = turn->now.tick;
    for (uint64_t tick; (tick = kept->oldest_tick(turn->transaction)) != HOP_NEVER;) {
        uint64_t due_tick = hop_min(tick, now) + kept->keep_ms;
        if (due_tick > now && !(kept->may_go_early && hop_room_is_short(turn)))
            return hop_max(due_tick, now + SHORTEST_INTERVAL_MS);
        if (!hop_slice_step(slice))
            return now + hop_max(hop_slice_rest_ms(slice), SHORTEST_REST_MS);
        kept->expire_oldest(turn->transaction);
    }
    return now + kept->keep_ms;
}

void hop_retention_sweep(hop_turn *turn) {
    hop_engine *engine = turn->engine;
    uint64_t now = turn->now.tick;
    if (now < engine->retention_tick && (now < engine->shedding_tick || !hop_room_is_short(turn)))
        return;

    const hop_retention *retention = &engine->assembly->retention;
    const collection collections[] = {
        {hop_observations_oldest_tick, hop_observations_expire_oldest, retention->observations_ms,
         true},
        {hop_events_oldest_closing, hop_events_expire_oldest, retention->closed_events_ms, true},
        {hop_audit_oldest_minor_tick, hop_audit_expire_oldest_minor, retention->closed_events_ms,
         true},
        {hop_tracking_oldest_tick, hop_tracking_expire_oldest, retention->instances_ms, false},
        {hop_audit_oldest_tick, hop_audit_expire_oldest, retention->audit_ms, false},
    };
    hop_slice slice = hop_slice_begin(turn, MOST_STEPS);
    /* These two stay if the turn does not commit. */
    engine->shedding_tick = now + SHEDDING_INTERVAL_MS;
    engine->retention_tick = engine->shedding_tick;
    turn->retention_tick = now + LONGEST_INTERVAL_MS;
    for (size_t index = 0; index < HOP_COUNT(collections); index++)
        turn->retention_tick =
            hop_min(turn->retention_tick, sweep(turn, &collections[index], &slice));
}
