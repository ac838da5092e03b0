/* Where the messages of a broker's queue enter the engine. That queue is the export's destination,
 * so a first delivery bypasses the store, and is acknowledged once its unit of work has committed.
 *
 *                  ┌─ flawed ──▶ returned, up to the threshold; then backed out
 *                  ├─ paused or closed ─▶ returned, once
 *                  ├─ a repeat ─────────────────────────────────▶ acknowledged
 *   add ─▶ waiting ┼─ redelivered, or no bypass, or late ─▶ stored ─▶ ┤
 *                  └─ running ─┬─ done ─────────────────────────────▶ ┤
 *                              ├─ late, or cut off ─▶ adopted ──────▶ ┘
 *                              └─ failed ─▶ returned, once
 *
 * This is the binding's side. It is used between turns, on the engine's thread. */
#pragma once

#include "runtime/engine/broker/arrival.h"
#include "runtime/engine/engine.h"

typedef struct hop_inlet hop_inlet;
typedef struct hop_shelf hop_shelf;

/* NULL unless the destination with this index reads a broker. It lasts as long as the engine. */
hop_inlet *hop_engine_inlet(const hop_engine *engine, size_t destination);

/* Each says that all which has come so far is the broker's again. A connection's number is not 0,
 * and is never used twice. */
void hop_inlet_connect(hop_inlet *inlet, uint64_t connection);
void hop_inlet_disconnect(hop_inlet *inlet, const char *cause);

/* Takes them all. Those of another connection than the present one are dropped. */
void hop_inlet_add(hop_inlet *inlet, hop_arrivals *arrivals);

typedef struct {
    uint64_t ready;      /* On the queue, and with no consumer. */
    uint64_t backed_out; /* The same, on the backout queue. */
    bool has_unsettled;  /* The broker was still to hear of some that it had delivered here. */
    uint64_t age_ms;     /* How long ago the broker was asked. */
} hop_broker_counts;

void hop_inlet_note_counts(hop_inlet *inlet, hop_broker_counts counts);

/* Why messages cannot be backed out, or NULL once they can. */
void hop_inlet_note_backout_trouble(hop_inlet *inlet, const char *cause);

typedef struct {
    uint64_t prefetch; /* 0 if the binding is not to consume. */
    uint64_t count_interval_ms;
} hop_inlet_wishes;

hop_inlet_wishes hop_inlet_wishes_of(const hop_inlet *inlet);

/* Those whose fates are committed, for the binding to take and carry out. */
hop_arrivals *hop_inlet_decided(hop_inlet *inlet);

hop_shelf *hop_inlet_shelf(hop_inlet *inlet);
