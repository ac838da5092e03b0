/* A run of the messaging scenario, for its parts. */
#pragma once

#include "tests/sim/messaging/ledger.h"
#include "tests/sim/state.h"

#define SIM_SESSION_COUNT 4
#define SIM_MOST_JOBS 64

/* A lease, as the engine has told of it, and as much as its client knows. */
typedef struct {
    sim_lease lease;
    uint64_t heard_count; /* Of the steps that have reached the engine. */
    uint64_t allowed_through;
    uint64_t sent_count; /* Of the deliveries that the engine has sent. */

    uint64_t step_count;
    uint64_t received_through;
    uint64_t arrived_count;
    sim_handout **held; /* What has arrived, and is not yet in a step. */
    size_t held_count;
} sim_tenure;

typedef struct sim_session sim_session;

/* A request of a session. */
typedef struct {
    sim_session *session;
    sim_tenure *tenure; /* NULL for an attach. */
    Twohop__Wire__Request *request;
    sim_handout **handouts; /* That it acknowledges, rolls back or declines. */
    size_t handout_count;
    sim_letter **letters;
    size_t letter_count;
    bool has_taken_effect;
    bool is_disowned; /* A lease has said that it never will. */
} sim_exchange;

struct sim_session {
    char *producer;
    bool never_acknowledges;
    bool is_over;
    sim_tenure *tenure; /* NULL unless it believes that it has a lease. */
    sim_tenure **tenures;
    size_t tenure_count;
    const sim_exchange *latest_attach; /* That has reached the engine, and when. */
    uint64_t attached_ms;
    uint64_t commit_count;
    sim_exchange *in_doubt; /* Its numbered commit that has had no reply. */
};

struct sim_messaging {
    sim_ledger ledger;
    sim_session *sessions[SIM_SESSION_COUNT];
    sim_exchange **exchanges; /* By tag, from 1. */
    size_t exchange_count;
    sim_tenure **tenures;
    size_t tenure_count;
    const char *temporary_queue; /* The latest that has been made, or NULL. */
    char *producer;
    uint64_t produced_count;
    bool is_producing;
    sim_handout *jobs[SIM_MOST_JOBS];
    size_t job_count;
};

/* letters.c */
const char *sim_pick_filter(simulation *self);
bool sim_takes_letters(const hop_destination_model *destination);
const hop_destination_model *sim_pick_destination(simulation *self,
                                                  bool (*fits)(const hop_destination_model *));
Twohop__Wire__Message *sim_write_letter(simulation *self, sim_letter **letter);
Twohop__Worker__Send *sim_write_send(simulation *self, sim_letter **letter);
/* Sets `*producer` in the next turn, if that commits. */
void sim_greet(simulation *self, char **producer);
void sim_send_batch(simulation *self);
void sim_offer(simulation *self);

/* connection.c */
sim_exchange *sim_new_exchange(simulation *self, sim_session *session);
void sim_transmit(simulation *self, sim_exchange *exchange);
void sim_repeat_exchange(simulation *self);

/* sessions.c */
void sim_use_session(simulation *self);
void sim_consume(simulation *self);
void sim_keep_leases(simulation *self);
/* One session takes and acknowledges all that is for clients. In the end it removes what is left.
 */
void sim_sweep(simulation *self, bool is_last);

/* handlers.c */
hop_consumer sim_handlers_start(simulation *self);
void sim_handlers_stop(simulation *self);
void sim_handle(simulation *self);

/* clerks.c */
void sim_mend_event(simulation *self);
void sim_shift_message(simulation *self);
