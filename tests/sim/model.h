/* The model: what may become of each message, given what its producer, workers and operators did.
 *
 * It is told of those doings as they happen, and looks at the store after each commit. A message
 * may appear once, and only with a cause. It then is in exactly one place, with one id and its
 * payload whole, until it has a cause to go. Whatever breaks that is a violation in the journal. */
#pragma once

#include "tests/sim/census.h"
#include "tests/sim/journal.h"

#define SIM_MAX_HOLD_MS 60000

/* To the model each decision of the failure handler is a batch, of events as they first open. */
#define SIM_TRIAGE_RESUBMITS UINT64_C(1)
#define SIM_TRIAGE_DISCARDS (UINT64_C(1) << 63)

typedef enum { SIM_UNBORN, SIM_WAITING, SIM_FAILED, SIM_GONE } sim_stage;
typedef enum {
    SIM_NOT_OUT,
    SIM_OUT,
    SIM_SUCCEEDED,
    SIM_THREW,
    SIM_UNAVAILABLE,
    SIM_INTERRUPTED,
} sim_delivery;

typedef struct {
    /* What its maker sets. */
    size_t padding_size;
    uint64_t delay_ms;
    bool is_malformed; /* It names no operation. */
    bool kills_engine;
    bool is_offered;     /* By a producer, which has not withdrawn it. */
    sim_tag predecessor; /* What that producer offered before it. */
    sim_tag parent;      /* The message whose accepted outcome sends it. */
    bool is_callback;    /* Its parent is a request, whose end brings it, however that comes. */
    bool is_for_link;    /* The next tag is its copy. */
    sim_tag caller;      /* The message that asks for it, as a request. */

    /* What an operator has asked for, in this turn. */
    bool may_be_resubmitted;
    bool may_be_discarded;
    bool may_be_edited;

    /* A bit for each batch that may still take it, and for each that has to. Any change ends both.
     */
    uint64_t batch_permits;
    uint64_t batch_debts;

    /* What the model keeps. */
    sim_stage stage;
    sim_delivery delivery;
    hop_id id;
    hop_store_key key;
    sim_outlet outlet;
    uint64_t attempts;
    uint64_t attempts_on_arrival; /* At that outlet. */
    uint64_t not_before_ms;
    uint64_t crashes_while_out;
    uint64_t notice; /* Its number, once the failure handler has had it. */
    bool has_begun;
    bool has_been_failed_event;
    bool is_as_first_opened;
    bool has_failed_for_good;
    sim_tag request;           /* The latest of its requests that has been stored. */
    uint64_t patient_until_ms; /* The earliest end of any of its waits, or 0. */
    uint64_t known_successes;  /* One more than the model's count at its first failure, or 0. */
    uint64_t seen_in_commit;
    uint64_t born_in_commit;
    uint64_t gone_in_commit;
} sim_message;

typedef struct {
    sim_journal *journal;
    hop_arena *arena;
    sim_message **messages; /* By tag. */
    size_t count;
    uint64_t commit_number;
    uint64_t highest_id_number;
    size_t waiting_count;
    size_t failed_count;
    size_t remnant_count;
    uint64_t success_count;
    /* A bit for each batch, by what it does. */
    uint64_t resubmitting_batches;
    uint64_t discarding_batches;
    uint64_t editing_batches;
    uint64_t deliveries_left; /* UINT64_MAX unless all is paused. */
    bool may_hold_failures;   /* The module has a `hold_after`. */
    bool has_had_web_outage;
    uint64_t shortest_hold_ms; /* No hold can have met its `max_hold` before this time, or 0. */
} sim_model;

sim_model *model_new(sim_journal *journal, hop_arena *arena);
sim_tag model_add(sim_model *self, sim_message message);

/* Checks the store against all that the model has been told. */
void model_commit(sim_model *self, hop_store *store);

/* The message is no longer the failed event that any batch has selected. */
static inline void model_release_from_batches(sim_message *message) {
    message->batch_permits = 0;
    message->batch_debts = 0;
    message->is_as_first_opened = false;
}

void model_confirm(sim_model *self, sim_tag tag);
void model_deliver(sim_model *self, sim_tag tag, hop_id id, bool is_redelivered);

/* A worker has reported this. */
void model_end_delivery(sim_model *self, sim_tag tag, sim_delivery ending);

/* `caller` has had a response to its wait: the answer of `request`, or a failure if that is 0. */
void model_respond(sim_model *self, sim_tag caller, sim_tag request);

/* Every dispatch has ended with the engine, and so has every outcome that was not committed. */
void model_restart(sim_model *self, bool was_crash);

/* A wall clock that steps while the engine is down may bring a delay to an early end. */
void model_step_clock(sim_model *self);
