/* What an inlet holds, for the engine and the admin service. */
#pragma once

#include "runtime/engine/broker/inlet.h"
#include "runtime/engine/broker/prefetch.h"
#include "runtime/engine/broker/recents.h"
#include "runtime/engine/broker/shelf.h"
#include "runtime/engine/turn.h"

/* What the open turn has chosen for one arrival. */
typedef struct {
    hop_arrival *arrival;
    bool is_remembered;           /* It has joined the recents in this turn. */
    const hop_delivery *delivery; /* If it is to run. */
    hop_slot slot;                /* If it is adopted. */
    bool payload_is_apart;
} hop_decision;

struct hop_inlet {
    hop_inlet *next;
    hop_engine *engine;
    hop_listener *listener;
    const hop_amqp_model *amqp;

    uint64_t connection; /* 0 while there is none. */
    hop_error outage;
    hop_error backout_trouble;

    hop_arrivals waiting;
    hop_arrivals running; /* In the order in which they began. */
    hop_arrivals decided;
    hop_recents recents;
    hop_prefetch prefetch;
    hop_shelf shelf;

    uint64_t
        indexed_connection; /* Nothing of a connection is taken before the journal is indexed. */
    uint64_t rest_tick;     /* Until then it waits for room in the store. */
    uint64_t backlog_end;   /* The export's own queue is to drain up to here first, unless 0. */
    bool has_had_turn;      /* As opposed to that queue, last time. */

    hop_broker_counts counts;
    uint64_t watched_tick;   /* When somebody last wanted them. */
    uint64_t empty_ticks[2]; /* The last two counts in a row that found nothing, the older first. */

    /* All that the queue had at `passed_tick` has left it. The same will hold for `passing_tick`,
     * once so many more have come. */
    uint64_t passed_tick;
    uint64_t passing_tick;
    uint64_t passing_count;
    uint64_t cleared_tick; /* When the backout queue was last found empty. */

    /* Of the open turn, and in its arena. */
    hop_decision *decisions;
    size_t decision_count;
    hop_journal_page page;
    bool is_indexing;
};

/* ---- inlet.c */

/* In the first turn of a run: gives each export that reads a broker its inlet. */
void hop_inlets_open(hop_turn *turn);
void hop_inlets_free(hop_engine *engine);

/* Why nothing comes from the broker, or why nothing can be backed out; or NULL. */
const char *hop_inlet_outage(const hop_inlet *inlet);

/* Whether its messages are better left with the broker, where another engine may take them. */
bool hop_inlet_is_stopped(const hop_inlet *inlet, uint64_t tick);

/* What holds for every inlet. */
hop_sighting_times hop_inlets_times(const hop_engine *engine, uint64_t tick);

/* ---- decisions.c: a turn chooses fates, which count only once it has committed. */

/* The result lasts until the next. */
hop_decision *hop_inlet_decide(hop_inlet *inlet, hop_turn *turn, hop_arrival *arrival,
                               hop_fate fate);

/* The same for one that has ended or is now stored, and so is never to be taken again. */
hop_decision *hop_inlet_keep(hop_inlet *inlet, hop_turn *turn, hop_arrival *arrival, hop_fate fate);

/* Under which the journal knows a message that runs. */
hop_imprint hop_journal_imprint_of(const hop_arrival *arrival);

/* Gives `message` the content of `arrival`, with the payload inline whatever its size. */
void hop_inlet_fill(const hop_inlet *inlet, hop_turn *turn, const hop_arrival *arrival,
                    hop_message *message);

/* A message with its id and its content. */
hop_message *hop_inlet_message(const hop_inlet *inlet, hop_turn *turn, const hop_arrival *arrival);

/* Stores one that runs on `queue`, as a message that has been taken out of turn. */
hop_decision hop_inlet_park(const hop_inlet *inlet, hop_turn *turn, hop_arrival *arrival,
                            hop_queue *queue);

void hop_inlet_write_journal(hop_inlet *inlet, hop_turn *turn);

/* The last step before the commit; and then one of the other two, once deliveries have left. */
void hop_inlets_seal(hop_turn *turn);
void hop_inlets_conclude(hop_engine *engine);
void hop_inlets_undo(hop_engine *engine);
