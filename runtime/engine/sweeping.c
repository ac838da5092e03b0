#include "runtime/engine/sweeping.h"

#include "runtime/base/bounds.h"
#include "runtime/destinations/idempotency.h"
#include "runtime/destinations/producers.h"
#include "runtime/engine/broker/inlet_state.h"
#include "runtime/engine/retention.h"
#include "runtime/engine/transactions/branches.h"

#define LONGEST_INTERVAL_MS (UINT64_C(3600) * 1000)
#define SHORTEST_INTERVAL_MS 1000

static void sweep_producers(hop_turn *turn) {
    hop_engine *engine = turn->engine;
    engine->sweep_from = hop_producers_sweep(turn->transaction, engine->sweep_from, turn->now.tick);
    if (engine->sweep_from == 0)
        engine->sweep_tick = turn->now.tick + LONGEST_INTERVAL_MS;
}

/* Keys that expire one after the other share a commit. */
static void sweep_keys(hop_turn *turn) {
    uint64_t now = turn->now.tick;
    uint64_t next = hop_idempotency_sweep(turn->transaction, now);
    turn->engine->key_sweep_tick =
        next <= now ? now
                    : hop_min(hop_max(next, now + SHORTEST_INTERVAL_MS), now + LONGEST_INTERVAL_MS);
}

static void sweep_sightings(hop_turn *turn) {
    hop_engine *engine = turn->engine;
    hop_sighting_times times = hop_inlets_times(engine, turn->now.tick);
    if (hop_sightings_sweep(turn->transaction, &engine->sighting_sweep_from, times))
        return;
    engine->sighting_sweep_from = (hop_imprint){0};
    engine->sighting_sweep_tick = turn->now.tick + LONGEST_INTERVAL_MS;
}

/* The turn's own tick replaces this one if it commits. */
static void sweep_branches(hop_turn *turn) {
    turn->engine->branch_tick = turn->now.tick + SHORTEST_INTERVAL_MS;
    hop_branches_expire(turn);
}

void hop_sweep(hop_turn *turn) {
    if (turn->engine->sweep_tick <= turn->now.tick)
        sweep_producers(turn);
    if (turn->engine->key_sweep_tick <= turn->now.tick)
        sweep_keys(turn);
    if (turn->engine->sighting_sweep_tick <= turn->now.tick)
        sweep_sightings(turn);
    if (turn->branch_tick <= turn->now.tick)
        sweep_branches(turn);
    hop_retention_sweep(turn);
}

uint64_t hop_sweep_next_tick(const hop_engine *engine) {
    uint64_t tick = hop_min(engine->sweep_tick, engine->key_sweep_tick);
    tick = hop_min(tick, hop_min(engine->sighting_sweep_tick, engine->retention_tick));
    return hop_min(tick, engine->branch_tick);
}
