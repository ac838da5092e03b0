/* A run of the scenario of instances, for its parts. */
#pragma once

#include "tests/sim/instances/stock.h"
#include "tests/sim/state.h"

typedef enum {
    SIM_SUCCEEDS,
    SIM_THROWS,
    SIM_REJECTS,
    SIM_ABORTS,
    SIM_IS_UNAVAILABLE,
    SIM_STOPS
} sim_ending;

/* A delivery, until its outcome has been committed. */
typedef struct {
    sim_item *item;
    uint64_t token;
    bool is_reported;
    sim_ending ending;
    sim_effects effects;
} sim_job;

/* A task, which its owner embeds in a larger struct. The roster hears of it once it is committed.
 */
typedef struct sim_deed sim_deed;
struct sim_deed {
    hop_task task;
    simulation *run;
    void (*apply)(sim_deed *deed, hop_turn *turn);
    void (*conclude)(sim_deed *deed);
};

struct sim_instances {
    sim_roster roster;
    sim_stock stock;
    bool is_reviewed; /* The roster has caught up with the stock. */
    bool is_starting;
    bool has_closed_its_books; /* What has ended may expire. */

    sim_deed **deeds; /* That are committed, but not yet reviewed. */
    size_t deed_count;

    size_t capacity;
    sim_job *jobs[SIM_COMPONENT_COUNT * ROSTER_KEY_COUNT]; /* By line. */
    uint64_t *spent_tokens;                                /* Of this life of the engine. */
    size_t spent_count;
};

/* review.c */
void sim_do(simulation *self, sim_deed *deed);

/* review.c: tells the roster what has been committed, and holds the store against it. */
void sim_review(simulation *self);

/* senders.c */
sim_item *sim_new_item(simulation *self);
hop_bytes sim_payload_of(simulation *self, const sim_item *item);
void sim_send_items(simulation *self);

/* jobs.c */
hop_consumer sim_jobs_start(simulation *self);
void sim_jobs_stop(simulation *self);
size_t sim_running_job_count(const simulation *self);
void sim_end_job(simulation *self);
void sim_repeat_outcome(simulation *self);

/* stewards.c */
void sim_steer_instance(simulation *self, sim_instance *instance, sim_steer steer);
void sim_steer_any(simulation *self);
void sim_tend_event(simulation *self);
void sim_delete_item(simulation *self);
void sim_change_breakpoints(simulation *self);
void sim_pause_lines(simulation *self);
void sim_clear_breakpoints(simulation *self);
void sim_check_status(simulation *self);
