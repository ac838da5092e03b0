/* One transaction of the engine, with all that must wait for its commit. */
#pragma once

#include "runtime/engine/state.h"

/* A delivery that leaves once the turn has committed. */
typedef struct {
    hop_dispatch dispatch;
    hop_delivery *delivery;
    const hop_message *message; /* NULL for a call. */
    uint64_t link_floor;        /* If it is forwarded. */
} hop_departure;

/* The same, for a session. */
typedef struct {
    hop_dispatch dispatch;
    hop_lease *lease;
    Twohop__Wire__Deliveries__Delivery *delivery;
} hop_handover;

/* An answer that is told, once the turn has committed, to those who wait for it. */
typedef struct {
    uint64_t id_number;
    const hop_answer *answer;
} hop_telling;

/* What a new message is made of. All that it points to has to last as long as the turn. */
typedef struct {
    const char *operation;
    hop_bytes payload;
    hop_bytes headers;
    uint64_t delay_ms;
    const hop_terms *terms;          /* May be NULL. */
    const hop_service_type *service; /* If set, the terms are fitted to it. */
    bool is_for_nobody;              /* It only counts as discarded. */
    Twohop__Callback *callback;
    Twohop__Store__Notice *notice;
    bool is_request;
    uint32_t level;
    const char *key;   /* If set, it is not read from the payload. */
    uint64_t instance; /* The only one that it is for, or 0. */
} hop_parcel;

typedef struct hop_fresh_decision hop_fresh_decision;

struct hop_turn {
    hop_engine *engine;
    hop_transaction *transaction;
    hop_arena *arena; /* Lasts until the next turn begins. */
    hop_moment now;

    uint64_t last_message_number; /* 0 until the turn has made a message. */
    hop_log_line *notes;
    size_t note_count;
    hop_departure *departures;
    size_t departure_count;
    hop_handover *handovers;
    size_t handover_count;
    const hop_outcome **acknowledgements; /* Which tasks have settled. */
    size_t acknowledgement_count;
    hop_telling *tellings;
    size_t telling_count;
    uint64_t *claims; /* The requests whose callers have come back for them. */
    size_t claim_count;
    hop_fresh_decision *fresh_decisions; /* See transactions/decisions.h. */
    size_t fresh_decision_count;

    /* These become the engine's if the turn commits. */
    hop_suspect suspect;
    hop_batch_plan batches;
    uint64_t retention_tick;
    uint64_t branch_tick;
    hop_bytes levels;
};

hop_turn hop_turn_begin(hop_engine *engine);

/* On success writes the notes. On failure the queues are as they were before the turn. */
HOP_MUST_USE bool hop_turn_commit(hop_turn *turn, hop_error *error);

static inline hop_event_types hop_turn_types(const hop_turn *turn) {
    return (hop_event_types){turn->transaction, &turn->engine->directory, &turn->engine->schemas};
}

void hop_log_remarks(const hop_engine *engine, const hop_transaction *committed);

/* Makes a new message on `queue`, with an id and a count of its own. */
hop_id hop_turn_send(hop_turn *turn, hop_queue *queue, const hop_parcel *parcel);

/* The message of `parcel`, for one that goes elsewhere than on a queue. */
hop_message hop_turn_make_message(hop_turn *turn, const hop_parcel *parcel);

hop_id hop_turn_new_id(hop_turn *turn);

/* Gives a message an id, unless it has one. A stand-in for a damaged one has none. */
void hop_turn_identify(hop_turn *turn, hop_message *message);

HOP_NEVER_NULL char *hop_turn_id_of(const hop_turn *turn, const hop_message *message);

/* Logs `line`, with this text and the id of `message`, which may be NULL, if the turn commits. */
HOP_PRINTF(4, 5)
void hop_turn_note(hop_turn *turn, hop_log_line line, const hop_message *message,
                   const char *format, ...);

/* Work that could go on and on stops here, and resumes in a later turn. */
bool hop_turn_is_full(const hop_turn *turn);
