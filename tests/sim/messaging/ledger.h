/* The model of the messaging scenario. A letter is what somebody sends. Each stored message that
 * comes of it is a strand: itself, a subscription's copy, the copy over a link, a report, a reply.
 *
 * The ledger is told what clients, handlers and operators do, and all that the engine says, even if
 * that is then lost. Once the engine has spoken of a commit, a review holds the store against that:
 * a strand appears, moves, is charged and goes only with a cause, and every cause has its effect.
 */
#pragma once

#include "tests/sim/journal.h"
#include "tests/sim/messaging/survey.h"

#include <inttypes.h>

/* In every descriptor of the scenario. */
#define SIM_MAX_FAILED_DELIVERIES 2
#define SIM_REMOTE_QUEUE "queue.remote"

typedef struct {
    sim_tag tag;
    const char *entrance;
    const char *reply_to; /* May be "". */
    bool is_red;          /* These two are for filters. */
    bool is_northern;
    uint64_t delay_ms;
    uint64_t expires_ms;
    bool is_request;
    bool wants_report;
    bool is_disposable; /* It is best-effort, or asks to be discarded. */
    bool is_offered;    /* And may be stored at any time. */
    bool is_stored;
} sim_letter;

typedef struct sim_handout sim_handout;
typedef struct sim_strand sim_strand;
struct sim_strand {
    const sim_letter *letter;
    sim_role role;
    uint64_t id; /* 0 until it has been seen. */
    uint32_t id_run;
    uint32_t place;   /* 0 if it is due at a temporary queue that has ended. */
    bool is_copy;     /* Of a topic's message. */
    bool is_optional; /* It need not appear: yet, if it is remote, or else at all. */
    bool is_remote;
    bool is_gone;
    bool is_failed_event;
    bool is_queued;
    uint64_t position;
    uint64_t attempts;
    uint64_t not_before_ms;
    uint64_t earliest_expiry_ms; /* Both are 0 if it never expires. A link makes them differ. */
    uint64_t latest_expiry_ms;
    bool wants_report;
    bool wants_reply;
    sim_strand *remote; /* What a link makes of it. */

    sim_handout *handout; /* Its latest, until that is charged, or the engine ends. */
    bool has_begun;
    uint64_t crashes_while_out;
    bool is_ordered_about; /* An operator's order for it is on its way. */
    bool is_resubmitted;
    bool must_go; /* It is acknowledged or deleted, by the commit under review. */
    bool is_deleted;
};

typedef struct {
    uint64_t id;
    uint64_t heard_ms;
    uint64_t received_through; /* As the engine has been told. */
    bool is_closed;
    bool is_shaken; /* Something has happened that ends it. */
} sim_lease;

/* A delivery, to a handler or a session. */
struct sim_handout {
    sim_find find;
    const char *source;
    const sim_lease *lease; /* NULL for a handler. */
    uint64_t token;         /* 0 if it is never acknowledged. */
    uint64_t number;
    bool is_flagged;
    sim_strand *strand; /* From its review on. */

    bool is_received;
    bool is_given_back;
    bool may_be_charged;
    bool must_be_charged;
    bool has_succeeded; /* Its handler has, and sends these. */
    sim_letter **sends;
    size_t send_count;
};

/* A destination that a client has been given. */
typedef struct {
    const char *name;
    const char *filter;
    const sim_lease *owner; /* NULL if it is durable. */
    bool is_removed;
} sim_grant;

typedef struct {
    sim_journal *journal;
    hop_arena *arena;
    sim_survey survey;
    bool has_news;

    sim_letter **letters; /* By tag. */
    size_t letter_count;
    sim_strand **strands; /* Those that are not gone. */
    size_t strand_count;
    sim_grant *grants;
    size_t grant_count;

    /* Since the last review. */
    sim_letter **stored;
    size_t stored_count;
    sim_handout **handouts;
    size_t handout_count;
} sim_ledger;

#define LEDGER_REQUIRE(holds, strand, text)                                                        \
    sim_require(self->journal, holds, "m%" PRIu32 " (id %" PRIu64 ") " text,                       \
                (strand)->letter->tag, (strand)->id)
#define LEDGER_NOTE(happening, strand)                                                             \
    sim_note(self->journal, happening, "m%" PRIu32 " (id %" PRIu64 ")", (strand)->letter->tag,     \
             (strand)->id)

static inline uint64_t ledger_now_ms(const sim_ledger *self) {
    return self->journal->clock->steady_ms;
}

/* ledger.c: the engine has said so. */
void ledger_store(sim_ledger *self, sim_letter *letter);
void ledger_hand_out(sim_ledger *self, sim_handout *handout);
void ledger_grant(sim_ledger *self, sim_grant grant);
void ledger_revoke(sim_ledger *self, const char *name);

/* ledger.c: a commit also ends what the engine has to say of the one before. */
void ledger_commit(sim_ledger *self, hop_store *store, const hop_assembly *assembly);
void ledger_review(sim_ledger *self);
void ledger_restart(sim_ledger *self, bool was_crash);

/* ledger.c: it is to appear in this review. */
sim_strand *ledger_expect(sim_ledger *self, sim_strand strand);

/* fates.c: judges what has become of the strand. `find` is NULL if it is nowhere. */
void ledger_follow(sim_ledger *self, sim_strand *strand, const sim_find *find);

/* fates.c: it has left its link in another way than over it. */
void ledger_cancel_remote(sim_ledger *self, sim_strand *strand);

/* handouts.c */
bool ledger_may_have_ended(const sim_ledger *self, const sim_lease *lease);
void ledger_judge_handout(sim_ledger *self, sim_handout *handout);

/* letters.c: the model's own reading of the scenario's filters. */
bool sim_filter_takes(const char *filter, const sim_letter *letter);
